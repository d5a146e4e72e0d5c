"""The one reader of tables. A new format is a file in this folder and an entry in FORMATS."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from grader.intake import limits
from grader.intake.errors import IntakeError
from grader.intake.tables import delimited, records, workbook
from grader.intake.tables.table import Row, Table

FORMATS: dict[str, Callable[[Path, Collection[str]], Table]] = {
    ".csv": delimited.read,
    ".tsv": delimited.read,
    ".xlsx": workbook.read,
    ".json": records.read,
    ".jsonl": records.read,
    ".ndjson": records.read,
    # Excel's "Unicode text" and Blackboard's ".xls" are both separated by tabs.
    ".txt": delimited.read,
    ".xls": delimited.read,
}
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_table(path: Path, expected: Collection[str] = ()) -> Table:
    """`expected` column names help to find the header under a title, and the sheet among notes."""
    limits.check_file(path, limits.UPLOAD_BYTES)
    read = FORMATS.get(path.suffix.lower())
    with _faults_reported(path.name), path.open("rb") as stream:
        if read is None or (read is delimited.read and stream.read(4) in (_OLD_EXCEL, b"PK\x03\x04")):
            raise IntakeError(f"{path.name} cannot be read as a table. Save it as .csv, .xlsx or .jsonl.")
        table = read(path, expected)

    def read_rows() -> Iterator[Row]:
        with _faults_reported(path.name):
            yield from table.read_rows()

    return replace(table, read_rows=read_rows)


@contextmanager
def _faults_reported(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise IntakeError(f"{name} is not text in one encoding. Save it again as UTF-8.") from None
    except PermissionError:
        raise IntakeError(f"{name} cannot be opened: permission denied.") from None


__all__ = ["FORMATS", "Row", "Table", "read_table"]
