"""One answer, split into words, with whatever it merely repeats taken out."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

# Chinese, Japanese and Thai put no spaces between words, so there each character counts as one.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Indic vowel signs are part of a word, though not letters to `\w`.
WORD = re.compile(f"[{UNSPACED}]|(?:[^\\W_{UNSPACED}]+|[\u0900-\u0963\u0966-\u0dff])+")
INVISIBLE = re.compile("[\x00\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff\ud800-\udfff]")
ASCII_WORDS = bytes(ord(chr(code).lower()) if chr(code).isalnum() else 32 for code in range(256))
# People repeat phrases; a run of this many words is a copy.
COPIED_RUN = 8


@dataclass(frozen=True)
class Prose:
    text: str
    # In lower case.
    words: list[str]
    repeated_words: int

    @classmethod
    def of(cls, text: str) -> Prose:
        if not text.isascii():
            text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text))
        words = split_words(text)
        repeated = _repeated(words)
        if not repeated.any():
            return cls(text.strip(), words, 0)
        # A word takes the punctuation that follows it along.
        starts = [0, *(match.start() for match in WORD.finditer(text)), len(text)]
        del starts[1]
        kept = np.flatnonzero(~repeated).tolist()
        text = "".join(text[starts[i] : starts[i + 1]] for i in kept)
        return cls(text.strip(), [words[i] for i in kept], len(words) - len(kept))

    @property
    def is_empty(self) -> bool:
        # A lone symbol, such as "<" or "∞", can be a whole answer.
        return not self.words and not re.sub(r"[\s\x00-\x1f.,_?!*–—-]", "", self.text)


def split_words(text: str) -> list[str]:
    if text.isascii():
        # The same words as WORD finds, five times as fast.
        return text.encode().translate(ASCII_WORDS).decode().split()
    return [word.lower() for word in WORD.findall(text)]


def _repeated(words: list[str]) -> np.ndarray:
    """Which words lie in a run that the text has had before."""
    repeated = np.zeros(len(words), dtype=bool)
    runs = list(zip(*(words[offset:] for offset in range(COPIED_RUN)), strict=False))
    if len(set(runs)) < len(runs):
        first: dict[tuple[str, ...], int] = {}
        for start, run in enumerate(runs):
            if first.setdefault(run, start) < start:
                repeated[start : start + COPIED_RUN] = True
    return repeated
