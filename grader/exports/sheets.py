"""Rows to CSV or XLSX, a piece at a time. Text stays text when a spreadsheet opens either."""

import codecs
import csv
import io
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from grader.batches import batched

Cell = str | float | None
Rows = Iterable[Sequence[Cell]]

FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
PLAIN_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
CHUNK_BYTES = 1 << 20


def as_text(text: str) -> str:
    """CSV has no types, so only a leading apostrophe stops a spreadsheet from running a formula."""
    return f"'{text}" if FORMULA_START.match(text) and not PLAIN_NUMBER.fullmatch(text) else text


def csv_chunks(header: Sequence[str], rows: Rows, *, for_excel: bool = True) -> Iterator[bytes]:
    if for_excel:
        # Without the mark, Excel reads UTF-8 as the local code page.
        yield codecs.BOM_UTF8
    for batch in batched(chain([header], rows)):
        text = io.StringIO()
        csv.writer(text).writerows(
            [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in batch
        )
        yield text.getvalue().encode(errors="replace")


def xlsx_chunks(header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = book.add_worksheet("Grader")
        sheet.freeze_panes(1, 1)
        bold = book.add_format({"bold": True})
        for column, title in enumerate(header):
            sheet.set_column(column, column, min(max(len(title) + 2, 12), 40))
            sheet.write_string(0, column, title, bold)
        for number, row in enumerate(rows, start=1):
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    if cell:
                        sheet.write_string(number, column, cell)
                elif cell is not None:
                    sheet.write_number(number, column, cell)
        book.close()
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


SHEET_WRITERS: dict[str, Callable[[Sequence[str], Rows], Iterator[bytes]]] = {
    "csv": csv_chunks,
    "xlsx": xlsx_chunks,
}
