"""Word documents, as they read with every tracked change accepted."""

import re
from io import BytesIO
from typing import Any

from grader.intake import limits
from grader.intake.documents.document import Document, attribute, parse_part, table_row, tag, with_notes
from grader.intake.documents.equations import UnknownEquationError, latex
from grader.intake.superscripts import office_script, with_scripts

# Fallback repeats a text box for older versions of Word.
SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sectPr", "sdtPr"}
CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read(data: bytes) -> Document:
    archive = limits.open_archive("The file", BytesIO(data))
    parts = sorted(set(archive.namelist()))
    # Word on the web names it document2.xml.
    main = next(part for part in parts if re.fullmatch(r"word/document\d*\.xml", part))
    walker = _Walker(
        {
            (f"{tag(note)}Reference", attribute(note, "id")): note
            for part in ("word/footnotes.xml", "word/endnotes.xml")
            if part in parts
            for note in parse_part(archive, part)
        }
    )
    text = walker.text(parse_part(archive, main))
    margins = [part for part in parts if re.fullmatch(r"word/(header|footer)[1-3]\.xml", part)]
    return Document(
        with_notes(text, walker.notes),
        heading="\n".join(_Walker({}).text(parse_part(archive, part)) for part in margins),
        has_pictures=walker.has_pictures,
        lost_equation=walker.lost_equation,
    )


class _Walker:
    def __init__(self, unread_notes: dict[tuple[str, str | None], Any]) -> None:
        self.unread_notes = unread_notes
        self.notes: list[str] = []
        self.has_pictures = False
        self.lost_equation = False

    def text(self, element: Any) -> str:
        name = tag(element)
        if name in SKIPPED:
            return ""
        if name in CHARACTERS:
            return CHARACTERS[name]
        match name:
            case "t":
                return element.text or ""
            case "r":
                return self._run(element)
            case "p":
                bullet = "- " if element.find("{*}pPr/{*}numPr") is not None else ""
                joined_to_next = element.find("{*}pPr/{*}rPr/{*}del") is not None
                return bullet + self._inside(element) + ("" if joined_to_next else "\n\n")
            case "tbl":
                return self._inside(element) + "\n"
            case "tr":
                cells = [self._inside(cell) for cell in element if tag(cell) in ("tc", "sdt")]
                return "" if element.find("{*}trPr/{*}del") is not None else table_row(cells)
            case "oMath":
                return self._equation(element)
            case "footnoteReference" | "endnoteReference":
                return self._note(element)
            case "blip" | "imagedata":
                self.has_pictures = True
            case "OLEObject" if (attribute(element, "ProgID") or "").startswith("Equation"):
                self.lost_equation = True
                return "[equation]"
        return self._inside(element)

    def _inside(self, element: Any) -> str:
        return with_scripts((text, office_script(child)) for child in element if (text := self.text(child)))

    def _run(self, run: Any) -> str:
        # The teacher does not see hidden text, so neither does a model.
        hidden = run.find("{*}rPr/{*}vanish")
        if hidden is not None and attribute(hidden, "val") not in ("0", "false"):
            return ""
        return "".join(map(self.text, run))

    def _equation(self, element: Any) -> str:
        try:
            source = latex(element)
        except UnknownEquationError:
            self.lost_equation = True
            return "[equation]"
        return rf"\({source}\)" if source else ""

    def _note(self, reference: Any) -> str:
        note = self.unread_notes.pop((tag(reference), attribute(reference, "id")), None)
        if note is None:
            return ""
        self.notes.append(self._inside(note))
        return f"[{len(self.notes)}]"
