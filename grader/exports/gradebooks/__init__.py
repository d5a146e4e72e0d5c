"""A teacher's own gradebook. A new platform is a file in this folder and an entry in PLATFORMS."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from grader.exports.errors import ExportError
from grader.exports.gradebooks import blackboard, canvas, class_list, moodle
from grader.exports.gradebooks.cells import Place, with_cells
from grader.exports.gradebooks.gradebook import Gradebook, Grid
from grader.intake import limits
from grader.intake.errors import IntakeError
from grader.intake.tables import FORMATS, delimited, read_table

PLATFORMS: tuple[Callable[[Grid], Gradebook | None], ...] = (canvas.read, moodle.read, blackboard.read)
MAX_BYTES = 10 * limits.MB
MAX_ROWS = 20_000


@dataclass(frozen=True)
class GradebookFile:
    """Goes to and from the browser with each step, so that the server keeps no copy."""

    name: str
    data: bytes

    def read(self) -> Gradebook:
        with self._on_disk() as path:
            # Refuses what is no table at all, in the words that every upload gets.
            read_table(path)
            book = None
            if FORMATS[path.suffix.lower()] is delimited.read:
                grid = list(islice(delimited.Delimited.open(path).rows(), MAX_ROWS + 1))
                self._check_rows(len(grid))
                book = next(filter(None, (read(grid) for read in PLATFORMS)), None)
            book = book or class_list.read(path)
        self._check_rows(len(book.students))
        if not book.students:
            raise ExportError(f"{self.name} lists no students.")
        return book

    def changed(self, cells: Mapping[Place, str]) -> bytes:
        with self._on_disk() as path:
            layout = delimited.Delimited.open(path)
        return with_cells(self.data, layout.encoding, layout.separator, cells)

    def _check_rows(self, rows: int) -> None:
        if rows > MAX_ROWS:
            raise ExportError(f"{self.name} has more than the limit of {MAX_ROWS:,} rows.")

    @contextmanager
    def _on_disk(self) -> Iterator[Path]:
        # The name came from the browser, so only its ending goes to the disk.
        stored_name = "gradebook" + Path(self.name).suffix[:10]
        try:
            limits.check_size(self.name, len(self.data), MAX_BYTES)
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, stored_name)
                path.write_bytes(self.data)
                yield path
        except (IntakeError, ExportError) as error:
            raise ExportError(str(error).replace(stored_name, self.name)) from None
        except UnicodeError:
            raise ExportError(f"{self.name} is not text in one encoding. Download it again.") from None
