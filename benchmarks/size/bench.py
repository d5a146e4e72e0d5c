"""One size on one stack: its files, its sites, and the figures taken on them."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.size import items
from benchmarks.size.sites import TimedSite, opened

REPEATS = 20


@dataclass
class Bench:
    stack: str
    size: int
    folder: Path
    figures: dict[str, str] = field(default_factory=dict)

    def file(self, name: str, rows: Iterator[items.Row]) -> Path:
        path = self.folder / f"{self.size}-{name}"
        if not path.exists():
            items.write(partial := path.with_stem("partial"), rows)
            partial.rename(path)
        return path

    def essays(self, suffix: str) -> Path:
        return self.file(f"essays.{suffix}", items.essays(self.size, items.usual_marks(self.size)))

    def saved(self, name: str) -> Path:
        return self.folder / f"{self.size}-{self.stack}-{name}"

    def empty_site(self) -> AbstractContextManager[TimedSite]:
        if not self.saved("empty").exists():
            with opened(self.stack) as site:
                site.run("migrate")
                site.enrol()
                site.save(self.saved("empty"))
        return opened(self.stack, self.saved("empty"))

    def scored_site(self) -> AbstractContextManager[TimedSite]:
        if not self.saved("scored").exists():
            self.grade()
        return opened(self.stack, self.saved("scored"))

    def grade(self) -> None:
        table = self.file("named.jsonl", items.essays(self.size, items.usual_marks(self.size), named=True))
        with opened(self.stack) as site:
            options = ["--rubric", items.ESSAY_RUBRIC, "--no-encoder", "--out", site.folder / "results.jsonl"]
            with self.once("`grader grade`, file to results", memory_of=site):
                site.command("grade", table, *options)
            site.enrol()
            site.save(self.saved("scored"))

    def note(self, name: str, figure: str) -> None:
        self.figures[name] = figure
        print(f"{self.stack} {self.size:,}  {name}: {figure}", flush=True)

    def note_time(self, name: str, seconds: float, megabytes: float = 0) -> None:
        figure = f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
        self.note(name, figure + (f", {megabytes:,.0f} MB" if megabytes else ""))

    def note_p95(self, name: str, times: Sequence[float]) -> None:
        self.note_time(name, sorted(times)[math.ceil(0.95 * len(times)) - 1])

    def repeat(self, name: str, action: Callable[[], object]) -> None:
        self.note_p95(name, [seconds_for(action) for _ in range(REPEATS)])

    @contextmanager
    def once(self, name: str, memory_of: TimedSite | None = None) -> Iterator[None]:
        peaks, over = [0.0], threading.Event()

        def watch() -> None:
            while memory_of and not over.is_set():
                over.wait(0.2)
                peaks.append(memory_of.megabytes())

        watcher, began = threading.Thread(target=watch), time.perf_counter()
        watcher.start()
        try:
            yield
        finally:
            over.set()
            watcher.join()
        self.note_time(name, time.perf_counter() - began, max(peaks))


def seconds_for(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began
