"""A workbook's texts, kept on disk. openpyxl would read them all first, and hold them all."""

from collections.abc import Iterator
from typing import IO, Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from grader.intake.spool import Spool
from grader.intake.superscripts import office_script, with_scripts

_STRING, _RUN, _TEXT = (f"{{{SHEET_MAIN_NS}}}{name}" for name in ("si", "r", "t"))


class SharedStrings:
    """Read only as far as a cell has asked, so a preview of the first rows is quick."""

    def __init__(self, source: IO[bytes], spool: Spool[str]) -> None:
        self._unread, self._spool = _strings(source), spool

    def __getitem__(self, position: int) -> str:
        if position < len(self._spool):
            return self._spool[position]
        for text in self._unread:
            self._spool.append(text)
            if position < len(self._spool):
                return text
        raise IndexError(position)


class _Reader(ExcelReader):
    spool: Spool[str]

    def read_strings(self) -> None:
        if part := self.package.find(SHARED_STRINGS):
            self.shared_strings = SharedStrings(self.archive.open(part.PartName[1:]), self.spool)


def load_workbook(stream: IO[bytes], spool: Spool[str]) -> Any:
    """As openpyxl's own, read-only and with the values of formulas."""
    reader = _Reader(stream, read_only=True, data_only=True)
    reader.spool = spool
    reader.read()
    return reader.wb


def _strings(source: IO[bytes]) -> Iterator[str]:
    for _, node in iterparse(source):
        if node.tag == _STRING:
            # Plain, or in runs of one style each. Its other parts are guides to pronunciation.
            runs = [(run.findtext(_TEXT, ""), office_script(run)) for run in node.findall(_RUN)]
            yield node.findtext(_TEXT, "") + with_scripts(runs)
            node.clear()
