"""What every table format is read into."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.intake import limits
from grader.intake.errors import IntakeError
from grader.intake.text import fold


class Row(NamedTuple):
    # As the person's spreadsheet or editor counts, so that a message can point at it.
    number: int
    # Strings as they were saved; numbers, booleans, lists and None where the format has them.
    cells: dict[str, Any]


@dataclass(frozen=True)
class Table:
    """Column names, and rows that are streamed from the file each time the table is iterated."""

    name: str
    columns: list[str]
    read_rows: Callable[[], Iterable[Row]]
    row_word: str = "Row"

    def __post_init__(self) -> None:
        check_width(self.name, len(self.columns))

    def __iter__(self) -> Iterator[Row]:
        for count, row in enumerate(self.read_rows(), 1):
            if count > limits.ROWS:
                raise IntakeError(f"{self.name} has more than the limit of {limits.ROWS:,} rows.")
            yield row

    def find(self, *names: str) -> str | None:
        """The column with the first of these names, whatever its case, spacing and punctuation."""
        columns = {fold(column): column for column in reversed(self.columns)}
        for name in names:
            if name in self.columns:
                return name
            if fold(name) in columns:
                return columns[fold(name)]
        return None

    def place(self, row: Row) -> str:
        return f"{self.row_word} {row.number}"


def check_width(name: str, columns: int) -> None:
    if columns > limits.COLUMNS:
        raise IntakeError(f"{name} has more than the limit of {limits.COLUMNS:,} columns.")
