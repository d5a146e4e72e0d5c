"""LaTeX as MathML that is safe to put in a page."""

import html
import re
from xml.etree.ElementTree import Element

from django.utils.html import escape

# ruff: noqa: SIM905
# The converter copies \text, \href, \style and \class into its output as they stand, so the tree is
# written out here from known tags and attributes alone. Colours are left out: they could hide a line.
TAGS = frozenset(
    "math menclose mfrac mi mn mo mover mpadded mroot mrow mspace msqrt mstyle msub msubsup msup "
    "mtable mtd mtext mtr munder munderover".split()
)
ATTRIBUTES = frozenset(
    "accent columnalign display displaystyle fence form largeop linethickness lspace mathvariant maxsize "
    "minsize movablelimits notation rspace scriptlevel separator stretchy width".split()
)
# A few macros that each use the last one twice would expand without end.
DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)")
SYMBOL = re.compile(r"&#x[0-9A-Fa-f]{1,6};")


def typeset(latex: str, *, block: bool) -> str | None:
    """None when the formula cannot be read."""
    from latex2mathml.converter import convert_to_element

    if DEFINITION.search(latex):
        return None
    try:
        return _written(convert_to_element(latex, display="block" if block else "inline"))
    except Exception:  # The converter's errors share no base class, and some are IndexError.
        return None


def _written(element: Element) -> str:
    if element.get("linebreak") == "newline":
        return '<mspace width="1em"></mspace>'
    tag = element.tag if element.tag in TAGS else "mrow"
    attributes = "".join(
        f' {name}="{escape(value)}"' for name, value in element.items() if name in ATTRIBUTES
    )
    text = escape(SYMBOL.sub(lambda symbol: html.unescape(symbol[0]), element.text or ""))
    return f"<{tag}{attributes}>{text}{''.join(map(_written, element))}</{tag}>"
