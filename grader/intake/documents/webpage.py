"""HTML, which is how learning platforms save what a student typed into a text box."""

from typing import Any

from grader.intake import limits
from grader.intake.documents.document import Document, spaced, table_row
from grader.intake.superscripts import Script, with_scripts
from grader.intake.text import decode

SKIPPED = {"head", "script", "style", "template", "noscript", "del"}
BLOCKS = {"p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "table", "ul", "ol", "section"}
SCRIPTS = {"sup": Script.RAISED, "sub": Script.LOWERED}


def read(data: bytes) -> Document:
    from lxml import html

    limits.check_size("Its text", len(data), limits.MARKUP_BYTES)
    # Re-encoded, because a text box is saved as a bare fragment that declares no encoding.
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = html.document_fromstring(decode(data).encode() + b"<p></p>", parser)
    title = " ".join((page.findtext(".//title") or "").split())
    # Canvas repeats the title, with the student's name in it, as the first heading.
    heading = page.find(".//h1")
    if heading is not None and " ".join(heading.text_content().split()) == title:
        heading.drop_tree()
    return Document(
        "\n".join(line.strip() for line in _text(page).split("\n")),
        heading=title,
        has_pictures=any(not _equation(picture) for picture in page.iter("img")),
        lost_equation=any(not _equation(math) for math in page.iter("math")),
    )


def _text(element: Any) -> str:
    if element.tag in SKIPPED:
        return ""
    match element.tag:
        case "br":
            return "\n"
        case "img" | "math":
            return rf"\({_equation(element)}\)" if _equation(element) else ""
        case "tr":
            return table_row([_text(cell) for cell in element])
        case "pre":
            return f"\n\n{element.text_content()}\n\n"
    inside = spaced(element.text) + "".join(_text(child) + spaced(child.tail) for child in element)
    if element.tag == "li":
        return f"- {inside.strip()}\n"
    if element.tag in SCRIPTS:
        return with_scripts([(inside, SCRIPTS[element.tag])])
    return f"\n\n{inside}\n\n" if element.tag in BLOCKS else inside


def _equation(element: Any) -> str:
    """The LaTeX that an editor kept beside a typeset equation."""
    kept = element.findtext(".//annotation[@encoding='application/x-tex']")
    return str(element.get("data-equation-content") or kept or "")
