"""What every platform's gradebook is read into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from grader.exports.errors import ExportError
from grader.intake.text import clean, fold

Grid = Sequence[Sequence[str]]

HEADER_SEARCH_ROWS = 30


@dataclass(frozen=True)
class Student:
    # Counted from 0, over every row of the file.
    row: int
    name: str
    # The number that the platform also puts in its submissions' file names.
    platform_id: str = ""
    # Logins and email addresses, which name one person anywhere in a school.
    logins: tuple[str, ...] = ()
    # Ids from other systems, which a table of work may use too.
    other_ids: tuple[str, ...] = ()
    # Why the platform will take no grade for this student.
    locked: str = ""

    @property
    def label(self) -> str:
        ids = [text for text in (self.platform_id, *self.logins, *self.other_ids) if text][:2]
        return f"{self.name} ({', '.join(ids)})" if self.name and ids else self.name or ", ".join(ids)


@dataclass(frozen=True)
class Assignment:
    column: int
    title: str
    # As the file writes them, which also shows its decimal mark.
    points: str


@dataclass(frozen=True)
class Gradebook:
    platform: str
    students: list[Student]
    # None at all in a class list, which is not filled in but only gives its order.
    assignments: list[Assignment] = field(default_factory=list)
    grid: Grid = ()
    feedback_column: int | None = None
    # The platform silently skips a grade below 0 or above the assignment's points.
    bounded: bool = False
    # Where the teacher takes the filled file.
    upload_hint: str = ""

    def cell(self, student: Student, column: int) -> str:
        cells = self.grid[student.row]
        return cells[column].strip() if column < len(cells) else ""


@dataclass(frozen=True)
class Header:
    grid: Grid
    row: int

    @classmethod
    def having(cls, grid: Grid, *names: str) -> Header | None:
        wanted = set(map(fold, names))
        rows = enumerate(grid[:HEADER_SEARCH_ROWS])
        return next((cls(grid, row) for row, cells in rows if wanted <= set(map(fold, cells))), None)

    @property
    def titles(self) -> list[str]:
        return [clean(title) for title in self.grid[self.row]]

    def column(self, name: str) -> int | None:
        return next((column for column, title in enumerate(self.titles) if fold(title) == fold(name)), None)

    def body(self, *names: str) -> Iterator[tuple[int, list[str]]]:
        """Each row below, with its cells in these columns. A column that is not there reads as blank."""
        columns = [self.column(name) for name in names]
        width = max(column for column, title in enumerate(self.titles) if title) + 1
        for row in range(self.row + 1, len(self.grid)):
            cells = self.grid[row]
            if any(map(str.strip, cells[width:])):
                raise ExportError(
                    f"Row {row + 1} has more cells than there are columns, so a grade could land in the "
                    "wrong one. Download the file again, and bring it here unchanged."
                )
            yield row, [clean(cells[at]) if at is not None and at < len(cells) else "" for at in columns]
