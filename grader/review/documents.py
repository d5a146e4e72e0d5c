"""A piece of work as HTML: text stays text, formulas are typeset and quotes are highlighted."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import groupby, pairwise

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from grader.review.mathml import typeset

# A formula ends before the next one opens, so unclosed ones cannot make the search quadratic.
FORMULA = (
    r"\\\[(?P<bracketed>(?:(?!(?<!\\)\\\[).){1,3000}?)\\\]"
    r"|\\\((?P<inline>(?:(?!\\\().){1,1000}?)\\\)"
    r"|\$\$(?P<doubled>[^$]{1,3000})\$\$"
    r"|(?P<boxed>\\boxed\{(?:[^{}]|\{[^{}]{0,100}\}){1,200}\})"
    r"|(?P<environment>\\begin\{(?P<name>align|equation|gather)\*?\}"
    r"(?:(?!\\begin\{(?P=name)).){1,3000}?\\end\{(?P=name)\*?\})"
)
# As in Pandoc, "$5 and $6" is money: no space may touch the inside of a sign, and no digit may follow.
DOLLARS = r"|(?<!\\)\$(?P<dollars>(?!\s)[^$]{1,1000}(?<![\s\\]))\$(?!\d)"
PLAIN, MATHEMATICAL = re.compile(FORMULA, re.DOTALL), re.compile(FORMULA + DOLLARS, re.DOTALL)
# Past this many, formulas are shown as typed, to keep the page quick.
MAX_FORMULAS = 1_000
STEP_END = re.compile(r"\n\s*|(?<=[.?!])\s+(?=[^\sa-z])")
LIST_LABEL = re.compile(r"[\W_]*(?:step\s*)?\d{0,3}[\W_]*", re.IGNORECASE)

Span = tuple[int, int]


class Document:
    """`quotes` are by the criterion's place in the rubric. A quote that is not in the text marks nothing."""

    def __init__(self, text: str, quotes: Mapping[int, str] | None = None, *, dollars: bool = False) -> None:
        self.text = text
        self.formulas = {
            found.start(): found for found in (MATHEMATICAL if dollars else PLAIN).finditer(text)
        }
        self._starts = list(self.formulas)
        self.quoted = {
            place: self._widened(start, start + len(quote))
            for place, quote in (quotes or {}).items()
            if quote and (start := text.find(quote)) >= 0
        }

    def html(self, span: Span | None = None) -> SafeString:
        start, end = span or (0, len(self.text))
        within = self._starts[bisect_right(self._starts, start - 1) : bisect_right(self._starts, end - 1)]
        spans = [*(self.formulas[place].span() for place in within), *self.quoted.values()]
        cuts = sorted({start, end, *(cut for span in spans for cut in span if start < cut < end)})
        return mark_safe("".join(self._marked(*run) for run in groupby(pairwise(cuts), self._quoted_for)))

    def steps(self) -> list[Span]:
        """Lines and sentences. A formula is never cut, and one on its own line stays with its lead-in."""
        cuts, start = [0], 0
        for gap in STEP_END.finditer(self.text):
            if self._formula_around(gap.start()) or gap.end() == len(self.text):
                continue
            before = self.text[max(start, gap.start() - 40) : gap.start()].rstrip()
            leads_in = gap.end() in self.formulas and not before.endswith((".", "\\]", "\\)", "$", "}"))
            runs_on = self._formula_around(gap.start() - 1) and re.match(
                "[a-z]{2}", self.text[gap.end() : gap.end() + 2]
            )
            if not (leads_in or runs_on or before.endswith(":") or LIST_LABEL.fullmatch(before)):
                cuts.append(start := gap.end())
        after_blocks = {
            found.end() + 1
            for found in self.formulas.values()
            if _is_block(found) and re.fullmatch(r" [A-Z]", self.text[found.end() : found.end() + 2])
        }
        return list(pairwise(sorted({*cuts, *after_blocks, len(self.text)})))

    def _marked(self, places: str, pieces: Iterable[Span]) -> str:
        shown = "".join(
            self._formula(start) if start in self.formulas else self._words(start, end)
            for start, end in pieces
        )
        return f'<mark data-quotes="{places}">{shown}</mark>' if places and shown else shown

    def _quoted_for(self, piece: Span) -> str:
        return " ".join(str(place) for place, (start, end) in self.quoted.items() if start <= piece[0] < end)

    def _formula(self, start: int) -> str:
        found = self.formulas[start]
        if bisect_right(self._starts, start) > MAX_FORMULAS:
            return escape(found[0])
        return typeset(found[found.lastgroup or 0], block=_is_block(found)) or escape(found[0])

    def _words(self, start: int, end: int) -> str:
        """A block formula breaks the line by itself."""
        words = self.text[start:end]
        if _is_block(self._formula_around(start - 1)):
            words = words.lstrip()
        return escape(words.rstrip() if _is_block(self.formulas.get(end)) else words)

    def _formula_around(self, place: int) -> re.Match[str] | None:
        index = bisect_right(self._starts, place) - 1
        found = self.formulas[self._starts[index]] if index >= 0 else None
        return found if found and place < found.end() else None

    def _widened(self, start: int, end: int) -> Span:
        first, last = self._formula_around(start), self._formula_around(end - 1)
        return first.start() if first else start, last.end() if last else end


def _is_block(formula: re.Match[str] | None) -> bool:
    return formula is not None and formula.lastgroup not in ("inline", "dollars", "boxed")
