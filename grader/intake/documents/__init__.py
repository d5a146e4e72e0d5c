"""A student's file as text. A new format is a file in this folder and an entry in FORMATS."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePosixPath

from grader.intake import limits
from grader.intake.documents import opendocument, pdf, plain, webpage, word
from grader.intake.documents.document import Document
from grader.intake.errors import IntakeError
from grader.intake.text import clean

FORMATS: dict[str, Callable[[bytes], Document]] = {
    ".docx": word.read,
    ".pdf": pdf.read,
    ".odt": opendocument.read,
    ".html": webpage.read,
    ".htm": webpage.read,
    ".txt": plain.read,
    ".md": plain.read,
    ".tex": plain.read,
}
PICTURES = {".jpg", ".jpeg", ".png", ".heic", ".heif", ".gif", ".webp", ".tif", ".tiff", ".bmp"}
NO_TEXT = "No text found: it is a scan or a photo. Only typed work can be scored."


class Fault(StrEnum):
    EMPTY = "empty"
    SCAN = "scan"
    UNREADABLE = "unreadable"
    # There is text, but part of the work is missing from it.
    PARTIAL = "partial"


@dataclass(frozen=True)
class Extract:
    text: str = ""
    heading: str = ""
    fault: Fault | None = None
    note: str = ""


def extract(name: str, read_bytes: Callable[[], bytes]) -> Extract:
    """Never raises: whatever is wrong with one file is that file's own state."""
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in PICTURES:
        return Extract(fault=Fault.SCAN, note=NO_TEXT)
    if suffix not in FORMATS:
        kind = f"{suffix} files" if suffix else "Files without an extension"
        return Extract(fault=Fault.UNREADABLE, note=f"{kind} cannot be read. Save it as .docx or .pdf.")
    try:
        data = read_bytes()
        return _checked(FORMATS[suffix](data) if data else Document(""))
    except IntakeError as error:
        return Extract(fault=Fault.UNREADABLE, note=str(error))
    except Exception:  # A damaged file fails in the zip, XML or PDF parser alike.
        return Extract(fault=Fault.UNREADABLE, note="It is damaged, or protected by a password.")


def _checked(document: Document) -> Extract:
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.rstrip, clean(document.text).split("\n"))))
    heading = clean(document.heading[:1000])
    if len(text) > limits.TEXT_CHARACTERS:
        raise IntakeError(f"Its text is longer than the limit of {limits.TEXT_CHARACTERS:,} characters.")
    # A photo of handwriting is often pasted under a typed name and title.
    if document.has_pictures and len(text) < pdf.STAMP_CHARACTERS:
        return Extract(text, heading, Fault.SCAN, NO_TEXT)
    if document.lost_equation:
        return Extract(text, heading, Fault.PARTIAL, "An equation could not be turned into text.")
    if not text:
        return Extract("", heading, Fault.EMPTY, "There is nothing written in it.")
    if document.scanned_pages:
        return Extract(text, heading, Fault.PARTIAL, "Some pages are scans or photos, with no text found.")
    return Extract(text, heading, note="Its pictures are not read." if document.has_pictures else "")
