"""Excel workbooks."""

import warnings
import weakref
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from grader.intake import limits
from grader.intake.errors import IntakeError
from grader.intake.spool import Spool
from grader.intake.tables.grid import Cells, familiar_headings, find_header, table_from_grid, top_rows
from grader.intake.tables.table import Table

# These are about styles and extensions, which are not read.
warnings.filterwarnings("ignore", module="openpyxl")


def read(path: Path, expected: Collection[str]) -> Table:
    return table_from_grid(path.name, partial(sheet_rows, path.name, main_sheet(path, expected)), expected)


def main_sheet(path: Path, expected: Collection[str]) -> Any:
    """The visible sheet that looks most like the table wanted; notes often sit on another."""
    from grader.intake.tables.shared_strings import load_workbook

    def likeness(sheet: Any) -> tuple[bool, int, int]:
        top = top_rows(sheet_rows(path.name, sheet))
        if not top:
            return False, 0, 0
        headings = familiar_headings(find_header(top, expected)[1], expected)
        return sheet.sheet_state == "visible", headings, len(top)

    with _damage_reported(path.name), ExitStack() as stack:
        stream = stack.enter_context(path.open("rb"))
        limits.open_archive(path.name, stream)
        book = load_workbook(stream, stack.enter_context(Spool(str)))
        # Rows are read from the file on demand, so it stays open for as long as the workbook lives.
        weakref.finalize(book, stack.pop_all().close)
        return max(book.worksheets, key=likeness)


def sheet_rows(name: str, sheet: Any) -> Iterator[Cells]:
    from openpyxl.utils.escape import unescape

    # Some programs declare the wrong size, which would cut the table short.
    sheet.reset_dimensions()
    with _damage_reported(name):
        for cells in sheet.iter_rows(values_only=True):
            yield [unescape(cell) if isinstance(cell, str) and "_x" in cell else cell for cell in cells]


@contextmanager
def _damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except IntakeError:
        raise
    except Exception as error:  # A damaged workbook fails in the zip, XML or number parser alike.
        raise IntakeError(
            f"{name} cannot be opened as a workbook. It may be damaged or protected by a password: "
            "save it again as .xlsx or .csv."
        ) from error
