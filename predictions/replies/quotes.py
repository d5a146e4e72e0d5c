"""Checks that a quote is really in the work."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

MAX_QUOTE_LENGTH = 2_000
# Approximate matching takes time in proportion to the product of the two lengths.
MAX_APPROXIMATE_LENGTH = 300
LOOKALIKES = str.maketrans("‘’`“”„«»–—−İ", '\'\'\'"""""---i')
# The share of an approximate quote's characters that must match the work, in order.
MIN_MATCHING_SHARE = 0.8
EDGES = " \n\t\"'‘’“”«».…"


def find_quote(quote: str, texts: Iterable[str]) -> str:
    """The work's own words for this quote, or "". Spacing, letter case and kinds of dash may differ."""
    quote = quote.strip()[:MAX_QUOTE_LENGTH]
    if not quote.strip(EDGES):
        return ""
    for text in texts:
        if quote in text:
            return quote
        if found := _find_loosely(quote, text) or _find_loosely(quote.strip(EDGES), text):
            return found
    return ""


def is_quote(quote: str, folded_texts: Iterable[str]) -> bool:
    """Whether `find_quote` would find it, for a caller that checks many quotes against the same texts."""
    folded_quote = fold_text(quote.strip()[:MAX_QUOTE_LENGTH].strip(EDGES))
    return bool(folded_quote) and any(folded_quote in text for text in folded_texts)


def find_approximate_quote(quote: str, texts: Sequence[str]) -> str:
    """As `find_quote`, but the model may have corrected the spelling or changed a word."""
    if exact := find_quote(quote, texts):
        return exact
    quote = quote.strip(EDGES)[:MAX_APPROXIMATE_LENGTH].translate(LOOKALIKES).lower()
    for text in texts:
        folded = text.translate(LOOKALIKES).lower()
        anchor = SequenceMatcher(None, folded, quote, autojunk=False).find_longest_match()
        margin = len(quote) // 4
        start = max(anchor.a - anchor.b - margin, 0)
        window = folded[start : start + len(quote) + 2 * margin]
        blocks = SequenceMatcher(None, window, quote, autojunk=False).get_matching_blocks()[:-1]
        if blocks and sum(block.size for block in blocks) >= MIN_MATCHING_SHARE * len(quote):
            return text[start + blocks[0].a : start + blocks[-1].a + blocks[-1].size].strip()
    return ""


def _find_loosely(quote: str, text: str) -> str:
    wanted = fold_text(quote)
    start = fold_text(text).find(wanted) if wanted else -1
    if start < 0:
        return ""
    places = [match.start() for match in re.finditer(r"\S", text)]
    return text[places[start] : places[start + len(wanted) - 1] + 1]


def fold_text(text: str) -> str:
    """One character for each that is not a space."""
    return "".join(text.translate(LOOKALIKES).lower().split())
