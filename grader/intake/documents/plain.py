"""Plain text, Markdown and LaTeX source, which are read as they are."""

from grader.intake import limits
from grader.intake.documents.document import Document
from grader.intake.text import decode


def read(data: bytes) -> Document:
    limits.check_size("Its text", len(data), limits.MARKUP_BYTES)
    text = decode(data)
    if text.count("\ufffd") + text.count("\x01") > 2 + len(text) / 200 or data.startswith(
        (b"PK\x03", b"%PDF")
    ):
        raise ValueError("another kind of file under a text file's name")
    return Document(text)
