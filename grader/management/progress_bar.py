"""A run's progress in the terminal, a line for each stage."""

import sys
from typing import Self

from tqdm import tqdm

from grader.formatting import duration
from grader.runs.models import Run
from grader.runs.progress import Progress

# A log file should not get ten lines a second.
LOGGED_EVERY_SECONDS = 15


class ProgressBar:
    def __init__(self) -> None:
        self._bar: tqdm | None = None
        self._stage = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close(finished=False)

    def show(self, progress: Progress) -> None:
        if self._bar is None or progress.stage != self._stage:
            self.close(finished=True)
            if not (progress.total or progress.delay):
                # A stage with nothing to count, such as a download that is not needed, gets no line.
                return
            in_bytes = progress.stage == Run.Stage.DOWNLOAD
            self._stage = progress.stage
            self._bar = tqdm(
                total=progress.total or None,
                # A download's hidden bars would otherwise push this one down by several lines.
                position=0,
                initial=progress.done,
                desc=progress.label,
                unit="B" if in_bytes else "",
                unit_scale=in_bytes,
                miniters=0,
                mininterval=0.1 if sys.stderr.isatty() else LOGGED_EVERY_SECONDS,
            )
        self._bar.total = progress.total or None
        seconds = progress.run_seconds_left
        notes = [progress.delay or progress.note, f"whole run: {duration(seconds)} left" if seconds else ""]
        self._bar.set_postfix_str(", ".join(filter(None, notes)), refresh=False)
        self._bar.update(progress.done - self._bar.n)

    def close(self, *, finished: bool) -> None:
        if self._bar is not None:
            if finished and self._stage == Run.Stage.EVOLVE:
                # Its total was an upper bound.
                self._bar.total = self._bar.n
            elif finished and self._bar.total:
                self._bar.n = self._bar.total
            self._bar.set_postfix_str("", refresh=False)
            self._bar.close()
            self._bar = None
