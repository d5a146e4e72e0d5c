"""Log lines that say where something failed without quoting the data it failed on."""

import logging
import traceback
from typing import Any


class DiscreetFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        # Another handler may have cached the full text.
        record.exc_text = None
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        """Frames and types only: a library's message may hold a student's text or a key."""
        parts: list[str] = []
        error, seen = ei[1], set()
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            kind = type(error)
            frames = "".join(traceback.format_tb(error.__traceback__))
            parts.append(f"Traceback:\n{frames}{kind.__module__}.{kind.__qualname__}")
            error = error.__cause__ or error.__context__
        return "\nwhich led to:\n".join(reversed(parts))
