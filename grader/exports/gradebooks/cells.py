"""Changing some cells of a delimited file and not one other byte. A CSV writer would quote afresh."""

import re
from collections.abc import Iterator, Mapping

from grader.exports.errors import ExportError

# Row and column, from 0.
Place = tuple[int, int]

BYTE_ORDER_MARK = "\ufeff"


def with_cells(data: bytes, encoding: str, separator: str, cells: Mapping[Place, str]) -> bytes:
    encoding = _exact_encoding(data, encoding)
    text = data.decode(encoding)
    mark = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK)
    changes: dict[int, dict[int, str]] = {}
    for (row, column), value in cells.items():
        changes.setdefault(row, {})[column] = value
    pieces = [mark]
    for row, (written, line_end) in enumerate(_rows(text.removeprefix(mark), separator)):
        for column, value in changes.get(row, {}).items():
            written += [""] * (column + 1 - len(written))
            needs_quotes = written[column].startswith('"') or any(c in value for c in f'{separator}"\r\n')
            written[column] = '"' + value.replace('"', '""') + '"' if needs_quotes else value
        pieces += [separator.join(written), line_end]
    return "".join(pieces).encode(encoding)


def _exact_encoding(data: bytes, encoding: str) -> str:
    # Python writes UTF-16 in this machine's byte order, whichever order it read.
    exact = f"{encoding}-be" if data.startswith((b"\xfe\xff", b"\0\0\xfe\xff")) else encoding
    if data.decode(exact).encode(exact) != data:
        raise ExportError("This file's encoding cannot be written back as it was. Save it as UTF-8.")
    return exact


def _rows(text: str, separator: str) -> Iterator[tuple[list[str], str]]:
    """Each row's cells as they are written, quotes included, and its line end."""
    written = []
    for match in re.finditer(rf'( *"(?:[^"]+|"")*+"|[^{separator}\r\n]*)({separator}|\r\n|\r|\n|\Z)', text):
        written.append(match[1])
        if match[2] != separator:
            yield written, match[2]
            written = []
        if not match[2]:
            return
