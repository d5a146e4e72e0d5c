"""Plain measures of a text, in any language. They are taken after its repeats are removed."""

import math
import re
from collections.abc import Set

from predictions.reading.prose import Prose

MEASURES = (
    "length",
    "distinct words",
    "word variety",
    "word length",
    "long words",
    "sentence length",
    "commas",
    "lower-case starts",
    "shared with the question",
    "reference covered",
)

SENTENCE_END = re.compile(r"[.!?。\n]+\s*")
LONG_WORD = 8
# Variety falls with length, so it is taken over stretches of one size.
VARIETY_SPAN = 50
STEM = 5


def measure(prose: Prose, question: frozenset[str], reference: frozenset[str]) -> list[float]:
    """One number for each of MEASURES. `question` and `reference` are the stems of those texts."""
    words = prose.words
    if not words:
        return [0.0] * len(MEASURES)
    distinct = set(words)
    sizes = list(map(len, distinct))
    sentences = [sentence for sentence in SENTENCE_END.split(prose.text) if sentence] or [prose.text]
    spans = [
        words[start : start + VARIETY_SPAN]
        for start in range(0, max(len(words) - VARIETY_SPAN, 0) + 1, VARIETY_SPAN)
    ]
    own = stems(distinct)
    return [
        math.log1p(len(words)),
        math.log1p(len(distinct)),
        sum(len(set(span)) / len(span) for span in spans) / len(spans),
        sum(min(size, 20) for size in sizes) / len(sizes),
        math.log1p(sum(size >= LONG_WORD for size in sizes)),
        math.log1p(len(words) / len(sentences)),
        math.sqrt(min(prose.text.count(",") / len(words), 1)),
        math.sqrt(sum(sentence[0].islower() for sentence in sentences) / len(sentences)),
        len(own & question) / max(len(own), 1),
        len(own & reference) / max(len(reference), 1),
    ]


def stems(words: Set[str]) -> frozenset[str]:
    """The beginnings of the words that may carry content: short English-like ones seldom do."""
    return frozenset(word[:STEM] for word in words if len(word) > 3 or not "a" <= word[0] <= "z")
