"""Telling that a PDF's page has typeset mathematics, whose fractions and powers its text has lost."""

import ctypes
import re
from typing import Any

# Word, Typst and browsers write variables with Unicode's mathematical italic letters.
_ITALIC_VARIABLE = re.compile("[\U0001d434-\U0001d467\U0001d6fc-\U0001d714]")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_LONE_LETTER = r"(?<![^\W\d_])[^\W\d_](?![^\W\d_])"
# Characters, and the fonts that only an equation sets them in. Bullets and dots come from these fonts too.
_TELLING = [
    (re.compile(characters), re.compile(fonts, re.I))
    for characters, fonts in (
        (_LONE_LETTER, r"CMMI|MathItalic|MathMI|[tp]xmi|MTMI"),
        (r"[−×÷±√≤≥≠∑∫]", r"CMSY|CMEX|MathSymbols|MathExtension|[tp]xsy|MTSY"),
        (r"[=+]", r"Math|Symbol"),
    )
]
# LibreOffice sets equations in the text's own fonts, and so does anyone who raises a power by hand.
# These are neighbours that could be a base and its power, or the two halves of a fraction.
_TERM = rf"(?:\d|{_LONE_LETTER})"
_NEIGHBOURS = re.compile(rf"(?:{_TERM}|\))(?=\s{{0,4}}([-−–]?{_TERM}))")


def has_equation(text_page: Any, text: str) -> bool:
    if _ITALIC_VARIABLE.search(text):
        return True
    # PDFium counts in UTF-16.
    units = _ASTRAL.sub("  ", text)
    return any(
        fonts.search(_font_at(text_page, found.start()))
        for characters, fonts in _TELLING
        for found in characters.finditer(units)
    ) or any(_off_the_line(text_page, found.start(), found.start(1)) for found in _NEIGHBOURS.finditer(units))


def _off_the_line(text_page: Any, first: int, second: int) -> bool:
    """Whether the second character is raised beside the first, or stands beneath it."""
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex, FPDFText_GetCharOrigin

    indexes = [FPDFText_GetCharIndexFromTextIndex(text_page, place) for place in (first, second)]
    x, y, next_x, next_y = (ctypes.c_double() for _ in range(4))
    FPDFText_GetCharOrigin(text_page, indexes[0], x, y)
    FPDFText_GetCharOrigin(text_page, indexes[1], next_x, next_y)
    if y.value == next_y.value:
        return False
    boxes = [text_page.get_charbox(index, loose=True) for index in indexes]
    size, next_size = (max(top - bottom, right - left, 1) for left, bottom, right, top in boxes)
    across, up = (next_x.value - x.value) / size, (next_y.value - y.value) / size
    # The O of H₂O is higher than its neighbour too, but larger.
    raised = 0.1 < across < 1.5 and 0.15 < up < 0.9 and next_size < 1.1 * size
    return bool(raised or (abs(across) < 1.5 and -1.5 < up < -0.8))


def _font_at(text_page: Any, place: int) -> str:
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex, FPDFText_GetFontInfo

    name = ctypes.create_string_buffer(256)
    FPDFText_GetFontInfo(
        text_page, FPDFText_GetCharIndexFromTextIndex(text_page, place), name, len(name), None
    )
    # An embedded subset has six random letters and a plus before its name.
    return name.value.decode(errors="replace").rpartition("+")[2]
