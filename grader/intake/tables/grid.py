"""From rows of cells to a table: finding the header under titles and notes."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from grader.intake.errors import IntakeError
from grader.intake.tables.table import Row, Table, check_width
from grader.intake.text import as_text, fold

Cells = Sequence[Any]
HEADER_SEARCH_ROWS = 30
COMMON_HEADINGS = {"id", "text", "question", "answer", "essay", "response", "name", "student", "username"}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")


def table_from_grid(
    name: str, read_grid: Callable[[], Iterable[Cells]], expected: Collection[str], *, separated: bool = False
) -> Table:
    """In a `separated` file, cells past the header mean that a row was split in the wrong places."""
    top = top_rows(read_grid())
    if not top:
        raise IntakeError(f"{name} is empty.")
    header_number, header = find_header(top, expected)
    columns = _column_names(name, header)
    # A column with no heading is a margin, unless something is written in it.
    used = {i for number, cells in top if number >= header_number for i in _filled(cells)}
    kept = [(i, column) for i, column in enumerate(columns) if i in used]
    width = max(used) + 1 if not separated else kept[-1][0] + 1

    def read_rows() -> Iterator[Row]:
        for number, cells in islice(enumerate(read_grid(), 1), header_number, None):
            if _is_blank(cells):
                continue
            if separated and not _is_blank(cells[width:]):
                raise IntakeError(
                    f"{name}, row {number}: there are more cells than column names. "
                    "A text or number that contains the separator needs double quotes around it."
                )
            yield Row(number, {column: cells[i] if i < len(cells) else None for i, column in kept})

    return Table(name, [column for _, column in kept], read_rows)


def top_rows(grid: Iterable[Cells]) -> list[tuple[int, Cells]]:
    rows = ((number, cells) for number, cells in enumerate(grid, 1) if not _is_blank(cells))
    return list(islice(rows, HEADER_SEARCH_ROWS))


def find_header(top: list[tuple[int, Cells]], expected: Collection[str]) -> tuple[int, Cells]:
    """The first row that is about as wide as the table and reads most like column names."""
    widths = [len(_filled(cells)) for _, cells in top]
    usual_width = Counter(reversed(widths)).most_common(1)[0][0]
    wide = [row for row, width in zip(top, widths, strict=True) if width > usual_width / 2]
    best = max(wide, key=lambda row: familiar_headings(row[1], expected))
    if familiar_headings(best[1], expected):
        return best
    above_data = wide[: next(i for i, row in enumerate(wide) if len(_filled(row[1])) >= usual_width) + 1]
    return max(above_data, key=lambda row: (_reads_as_names(row[1]), len(_filled(row[1]))))


def familiar_headings(cells: Cells, expected: Collection[str]) -> int:
    names = {fold(cell) for cell in cells if isinstance(cell, str) and len(cell) <= 200}
    return len(names & (COMMON_HEADINGS | set(map(fold, expected))))


def _reads_as_names(cells: Cells) -> bool:
    return not any(_NUMBER.fullmatch(as_text(cell)) for cell in cells)


def _column_names(name: str, header: Cells) -> list[str]:
    check_width(name, len(_filled(header)))
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, 1):
        heading = " ".join(as_text(cell).split()) or f"Column {position}"
        seen[heading] += 1
        names.append(heading if seen[heading] == 1 else f"{heading} ({seen[heading]})")
    return names


def _has_value(cell: Any) -> bool:
    # A code fence is what a table copied from a chat or a README ends with.
    return cell.strip() not in ("", "```") if isinstance(cell, str) else cell is not None


def _filled(cells: Cells) -> list[int]:
    return [i for i, cell in enumerate(cells) if _has_value(cell)]


def _is_blank(cells: Cells) -> bool:
    return not any(map(_has_value, cells))
