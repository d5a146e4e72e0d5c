"""One item from a pair of rows. Swapping the files gives its exact mirror."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from grader.formatting import counted
from grader.intake import numbers
from grader.intake.entries import Entry
from grader.intake.errors import Problems, quoted
from grader.intake.joining import Join, Side
from predictions.kinds.base import BACKGROUND_FIELDS
from predictions.rubric import Criterion, Rubric


@dataclass
class _Scores:
    """What one criterion's judge columns, or its marks, look like over both files."""

    low: float = math.inf
    high: float = -math.inf
    in_a: bool = False
    in_b: bool = False
    always_equal: bool = True

    def see(self, a: float | None, b: float | None) -> None:
        given = [score for score in (a, b) if score is not None]
        self.low, self.high = min([self.low, *given]), max([self.high, *given])
        self.in_a, self.in_b = self.in_a or a is not None, self.in_b or b is not None
        self.always_equal &= a == b

    def preference(self, a: float | None, b: float | None, criterion: Criterion) -> float | None:
        """Negative scores show a column of preferences; otherwise each file scores its own answer."""
        if self.low < 0 and (self.always_equal or a is None or b is None):
            return a if a is not None else None if b is None else 0.0 - b
        if a is None or b is None:
            return None
        span = 2 * criterion.max if self.low < 0 else 1 if self.high <= 1 else self.high - self.low
        return (a - b) / (span or 1) * criterion.max


class Merger:
    def __init__(self, rubric: Rubric, joined: Join, a: Side, b: Side) -> None:
        self.rubric, self.joined, self.a, self.b = rubric, joined, a, b
        self.judged = {name: _Scores() for name in rubric.names}
        self.marked = {name: _Scores() for name in rubric.names}
        self.differing: set[str] = set()
        self.missing = [0, 0]
        for _, left, right in self._pairs():
            self.differing |= {
                c for c in left.extra.keys() & right.extra.keys() if left.extra[c] != right.extra[c]
            }
            for name in rubric.names:
                for scores in zip_longest(left.recorded.get(name, []), right.recorded.get(name, [])):
                    self.judged[name].see(*scores)
                for rater in left.marks | right.marks:
                    self.marked[name].see(*(entry.marks.get(rater, {}).get(name) for entry in (left, right)))

    def entries(self) -> Iterator[Entry]:
        problems = Problems(f"{self.a.name} and {self.b.name}")
        for key, left, right in self._pairs():
            entry = Entry(key, work=self._work(left, right), extra=self._extra(left, right))
            try:
                self._add_scores(entry, left, right)
            except numbers.CellError as error:
                problems.add(quoted(left.key or left.work.get("question")), error)
            yield entry
        problems.raise_any()

    def notes(self) -> Iterator[str]:
        for letter, count in zip("AB", self.missing, strict=True):
            if count:
                yield f"{letter} gave no answer to {counted(count, 'question')}."
        for name, scores in self.judged.items():
            if scores.in_a and scores.in_b and scores.low >= 0:
                yield f"The judge’s preference on {name} is A’s score less B’s, on the rubric’s scale."
            elif scores.low >= 0 and (scores.in_a or scores.in_b):
                yield f"Only one file has judge’s scores for {name}, so they are not used."

    def _pairs(self) -> Iterator[tuple[str, Entry, Entry]]:
        return ((key, self.a.rows[left], self.b.rows[right]) for key, left, right in self.joined.pairs)

    def _work(self, left: Entry, right: Entry) -> dict[str, str]:
        work = {"answer_a": left.work["text"], "answer_b": right.work["text"]}
        self.missing = [self.missing[0] + (not work["answer_a"]), self.missing[1] + (not work["answer_b"])]
        for name in BACKGROUND_FIELDS:
            # Sorted, so that the text neither depends on the files' order nor gives away whose it is.
            texts = sorted({left.work.get(name, ""), right.work.get(name, "")} - {""})
            if texts:
                merged = dict.fromkeys(passage for text in texts for passage in text.split("\n\n"))
                work[name] = texts[0] if len(texts) == 1 or name == "question" else "\n\n".join(merged)
        return work

    def _extra(self, left: Entry, right: Entry) -> dict[str, Any]:
        return {
            f"{letter}.{column}" if column in self.differing else column: value
            for letter, entry in (("a", left), ("b", right))
            for column, value in entry.extra.items()
        }

    def _add_scores(self, entry: Entry, left: Entry, right: Entry) -> None:
        for criterion in self.rubric.criteria:
            name = criterion.name
            both = zip_longest(left.recorded.get(name, []), right.recorded.get(name, []))
            scores = [
                numbers.score(self.judged[name].preference(a, b, criterion), criterion) for a, b in both
            ]
            if any(score is not None for score in scores):
                entry.recorded[name] = scores
            for rater in sorted(left.marks | right.marks):
                a, b = (side.marks.get(rater, {}).get(name) for side in (left, right))
                if a is not None and b is not None and a != -b and not self.marked[name].always_equal:
                    raise numbers.CellError(
                        f"the files give different marks for {quoted(name)}. A mark compares both answers, "
                        "so give it in one file only: positive where that file’s answer is better."
                    )
                if a is not None or b is not None:
                    mark = numbers.mark(a if a is not None else 0.0 - (b or 0), criterion)
                    entry.marks.setdefault(rater, {})[name] = mark or 0.0
