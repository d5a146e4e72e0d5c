"""The sizes past which input is refused. docs/files.md states them."""

import os
import zipfile
from pathlib import Path
from typing import IO

from grader.intake.errors import IntakeError

MB = 1_000_000

UPLOAD_BYTES = 1000 * MB
UNPACKED_BYTES = 2000 * MB
FILES = 10_000
DOCUMENT_BYTES = 100 * MB
# The markup inside one document, without its pictures. Parsed, it takes some ten times as much memory.
MARKUP_BYTES = 20 * MB
PDF_PAGES = 500
TEXT_CHARACTERS = 500_000
# Of all the documents in one upload, whose texts are held together.
CLASS_CHARACTERS = 200_000_000
# One JSON object with the rows inside it, which cannot be streamed as a list or lines can.
JSON_OBJECT_BYTES = 200 * MB
ROWS = 500_000
COLUMNS = 1000
JSON_DEPTH = 20
ID_CHARACTERS = 200
ROLLOUTS = 32
RUBRIC_BYTES = 1 * MB


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise IntakeError(f"{name} is over the limit of {limit / MB:,g} MB.")


def check_file(path: Path, limit: int) -> None:
    if not path.is_file():
        raise IntakeError(f"There is no file at {path}.")
    check_size(path.name, path.stat().st_size, limit)


def open_archive(name: str, stream: IO[bytes]) -> zipfile.ZipFile:
    """Within the limits, judged by its index. No entry is ever read past the size declared there."""
    # zipfile would build an object for each of millions of entries before they could be counted.
    stream.seek(max(stream.seek(0, os.SEEK_END) - 70_000, 0))
    end_record = stream.read().rpartition(b"PK\x05\x06")[2]
    # The count is at its largest value when there are that many or more.
    if end_record[6:8] == b"\xff\xff" and int.from_bytes(end_record[8:12], "little") < 0xFFFFFFFF:
        check_file_count(name, 0xFFFF)
    archive = zipfile.ZipFile(stream)
    check_size(f"Unpacked, {name}", sum(entry.file_size for entry in archive.infolist()), UNPACKED_BYTES)
    return archive


def check_file_count(name: str, count: int) -> None:
    if count > FILES:
        raise IntakeError(f"{name} holds more than the limit of {FILES:,} files.")
