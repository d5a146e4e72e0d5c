"""PDF files that carry text. Scans are recognised, and never read."""

import threading
from contextlib import closing
from itertools import zip_longest
from typing import Any

from grader.intake import limits
from grader.intake.documents.document import Document
from grader.intake.documents.pdf_equations import has_equation
from grader.intake.errors import IntakeError

# PDFium is not thread-safe.
_LOCK = threading.Lock()
# A scanner app stamps its name or a page number on each page, so a scan is not quite without text.
STAMP_CHARACTERS = 60
SCAN_SHARE_OF_PAGE = 0.4


def read(data: bytes) -> Document:
    import pypdfium2

    pages, scanned, equation, characters = [], False, False, 0
    with _LOCK, closing(pypdfium2.PdfDocument(data)) as pdf:
        if len(pdf) > limits.PDF_PAGES:
            raise IntakeError(f"It has more than the limit of {limits.PDF_PAGES} pages.")
        for page in pdf:
            with closing(page):
                text_page = page.get_textpage()
                text = text_page.get_text_range()
                equation = equation or has_equation(text_page, text)
                if len(text.strip()) < STAMP_CHARACTERS and _is_mostly_picture(page):
                    scanned = True
                else:
                    pages.append(text)
                    characters += len(text)
            if characters > 2 * limits.TEXT_CHARACTERS:
                break
    return Document(
        _paragraphs("\n".join(pages)), has_pictures=scanned, lost_equation=equation, scanned_pages=scanned
    )


def _is_mostly_picture(page: Any) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    boxes = [picture.get_bounds() for picture in page.get_objects(filter=[FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > SCAN_SHARE_OF_PAGE * page.get_width() * page.get_height())


def _paragraphs(text: str) -> str:
    """Rejoins wrapped lines, so that an essay measures the same as a PDF and as a Word file."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    # PDFium has already joined a hyphenated word's two lines, leaving this mark for the hyphen.
    lengths = sorted(len(line) for line in lines if "\ufffe" not in line)
    full = max(lengths[len(lengths) * 9 // 10] if lengths else 0, 50)
    pieces = []
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        reach = len(line) + len(following.partition(" ")[0])
        finished = line.endswith((".", "!", "?", '"', "”", "。"))
        # A line that had room for the next word has ended its paragraph; less room is needed to say so
        # at the end of a sentence, and more before a small letter.
        ends = reach / full < (0.92 if finished else 0.4 if following[:1].islower() else 0.75)
        pieces.append(line + ("\n\n" if ends else " "))
    return "".join(pieces).replace("\ufffe", "-")
