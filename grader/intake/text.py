"""Bytes to text, and text to the one form that is stored."""

import io
import json
import re
import unicodedata
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

# What spreadsheets and editors save. Rarer encodings would only draw wrong guesses.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030", "big5"),
)
# A whole JSON file is often one line, which is then read in pieces.
LONGEST_LINE_BYTES = 65_536
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\xa0\ud800-\udfff\ufeff\ufffe\uffff]")
_ASCII_CONTROLS = bytes([*range(9), *range(11, 32), 127])


def encoding_of(stream: IO[bytes]) -> str:
    import chardet

    # Plain lines say nothing about the encoding, and the first accent may come late in a large file.
    lines = iter(partial(stream.readline, LONGEST_LINE_BYTES), b"")
    sample = b"".join(islice((line for line in lines if not line.isascii()), 200))
    found = chardet.detect(sample, include_encodings=ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def open_text(path: Path, encoding: str | None = None) -> IO[str]:
    if encoding is None:
        with path.open("rb") as stream:
            encoding = encoding_of(stream)
    return path.open(encoding=encoding, newline="")


def decode(data: bytes) -> str:
    return data.decode(encoding_of(io.BytesIO(data)), errors="replace")


def clean(text: str) -> str:
    """One spelling of line ends, spaces and accents, and nothing that a database or spreadsheet refuses."""
    if text.isascii() and len(text.encode().translate(None, _ASCII_CONTROLS)) == len(text):
        return text.strip()
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub(_printable, text.replace("\r\n", "\n"))).strip()


def _printable(match: re.Match[str]) -> str:
    character = match[0]
    if character in "\r\x0b\x0c":
        return "\n"
    if character == "\xa0":
        return " "
    # Windows quotes and dashes that an earlier program took for Latin-1.
    return bytes([ord(character)]).decode("cp1252", "ignore") if "\x80" <= character <= "\x9f" else ""


def as_text(value: Any) -> str:
    """A cell as a person would read it: 12 and not 12.0, a list as paragraphs."""
    if isinstance(value, str):
        return clean(value)
    if value is None or value != value:
        return ""
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(as_text, value)))
    if isinstance(value, dict):
        return clean(json.dumps(value, ensure_ascii=False))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def fold(name: str) -> str:
    """A heading or level name without its case, spacing and punctuation, for matching."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\-.:/()\[\]'’#*]+", "", plain) or plain.strip()
