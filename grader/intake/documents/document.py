"""What every document format is read into."""

import re
import zipfile
from dataclasses import dataclass
from typing import Any

from grader.intake import limits


@dataclass(frozen=True)
class Document:
    text: str
    # Page headers, titles and the like: no part of the work, but where its author's name often is.
    heading: str = ""
    has_pictures: bool = False
    # Some of the work could not be turned into text, so a score for the rest would be unfair.
    lost_equation: bool = False
    scanned_pages: bool = False


def parse_part(archive: zipfile.ZipFile, part: str) -> Any:
    """One XML file inside a Word or OpenDocument file."""
    from lxml import etree

    limits.check_size("Unpacked, its text", archive.getinfo(part).file_size, limits.MARKUP_BYTES)
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    with archive.open(part) as stream:
        return etree.fromstring(stream.read(limits.MARKUP_BYTES), parser)


def tag(element: Any) -> str:
    """Without its namespace, which differs between Word's strict and transitional formats."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Any, name: str) -> str | None:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), None)


def spaced(text: str | None) -> str:
    """Line breaks and indents in markup are only its layout."""
    return re.sub(r"\s+", " ", text or "")


def table_row(cells: list[str]) -> str:
    return " | ".join(" ".join(cell.split()) for cell in cells) + "\n"


def with_notes(text: str, notes: list[str]) -> str:
    return "\n\n".join([text, *(f"[{number}] {note.strip()}" for number, note in enumerate(notes, 1))])
