"""OpenDocument text, as LibreOffice and Google Docs save it."""

import re
import zipfile
from io import BytesIO
from typing import Any

from grader.intake import limits
from grader.intake.documents.document import (
    Document,
    attribute,
    parse_part,
    spaced,
    table_row,
    tag,
    with_notes,
)
from grader.intake.superscripts import Script, with_scripts

# Deleted text is kept under tracked-changes, while insertions stand in the body.
SKIPPED = {"tracked-changes", "annotation", "note-citation", "desc", "title", "binary-data"}
CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
FORMULA = "application/vnd.oasis.opendocument.formula"


def read(data: bytes) -> Document:
    archive = limits.open_archive("The file", BytesIO(data))
    content = parse_part(archive, "content.xml")
    styles = _part_or_empty(archive, "styles.xml")
    manifest = _part_or_empty(archive, "META-INF/manifest.xml")
    # Each part numbers its own automatic styles, so the content's come last and win.
    walker, body = _Walker(styles, content), content.find("{*}body")
    pages = styles.find("{*}master-styles")
    text = "\n".join(line.strip(" ") for line in walker.text(body).split("\n"))
    return Document(
        with_notes(text, walker.notes),
        heading="" if pages is None else _Walker(styles).text(pages),
        has_pictures=body.find(".//{*}image") is not None,
        lost_equation=any(attribute(entry, "media-type") == FORMULA for entry in manifest),
    )


def _part_or_empty(archive: zipfile.ZipFile, part: str) -> Any:
    from lxml import etree

    return parse_part(archive, part) if part in archive.namelist() else etree.Element("empty")


class _Walker:
    def __init__(self, *parts: Any) -> None:
        self.notes: list[str] = []
        self.looks = {
            attribute(style, "name"): style.find("{*}text-properties")
            for part in parts
            for style in part.iterfind("*/{*}style")
        }

    def text(self, element: Any) -> str:
        name = tag(element)
        # The teacher does not see hidden text, so neither does a model.
        if name in SKIPPED or self._look(element, "display") == "none":
            return ""
        if name in CHARACTERS:
            return CHARACTERS[name]
        if name == "table-row":
            return table_row([self.text(cell) for cell in element])
        pieces: list[tuple[str, Script | None]] = [(spaced(element.text), None)]
        for child in element:
            pieces += [(self.text(child), self._script(child)), (spaced(child.tail), None)]
        inside = with_scripts(pieces)
        if name == "note":
            self.notes.append(inside)
            return f"[{len(self.notes)}]"
        if name == "list-item":
            return f"- {inside.lstrip()}"
        return f"{inside}\n\n" if name in ("p", "h", "table") else inside

    def _look(self, element: Any, name: str) -> str:
        properties = self.looks.get(attribute(element, "style-name"))
        return "" if properties is None else attribute(properties, name) or ""

    def _script(self, element: Any) -> Script | None:
        """A position begins with "super", "sub" or a percentage, where 0% is on the line."""
        position = self._look(element, "text-position") if tag(element) == "span" else ""
        if not re.match(r"su|-?[0.]*[1-9]", position):
            return None
        return Script.LOWERED if position.startswith(("sub", "-")) else Script.RAISED
