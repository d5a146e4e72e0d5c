"""The scores that a person chooses between, each with its key and its chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from predictions.rubric import TOLERANCE, Criterion

# A longer scale is typed into a box.
MAX_CHOICES = 13


@dataclass
class Choice:
    value: float
    label: str
    key: str
    description: str = ""
    # The part of the work that this choice points at, as HTML.
    passage: str = ""
    # The lowest score that counts as this choice. None: half-way from the choice below.
    floor: float | None = None
    chance: float | None = None
    suggested: bool = False
    checked: bool = False


def level_choices(criterion: Criterion) -> list[Choice]:
    return [Choice(*level) for level in _levels(criterion)]


@lru_cache(maxsize=256)
def _levels(criterion: Criterion) -> list[tuple[float, str, str, str]]:
    """The key is the score itself where that is quick to type, and otherwise its place."""
    values = criterion.values or ()
    if len(values) > MAX_CHOICES:
        return []
    by_score = all(0 <= value <= 10 and value == round(value, 1) for value in values)
    descriptions = {criterion.nearest(level.points): level.description for level in criterion.levels}
    return [
        (value, criterion.label(value), f"{value if by_score else place:g}", descriptions.get(value, ""))
        for place, value in enumerate(values, start=1)
    ]


def choice_at(choices: Sequence[Choice], score: float) -> Choice:
    ascending, cuts = _ascending(choices)
    exact = (choice for choice in choices if abs(choice.value - score) <= TOLERANCE / 10)
    return next(exact, None) or ascending[int(np.searchsorted(cuts, score, side="right"))]


def share_out(choices: Sequence[Choice], values: Sequence[float], bars: Sequence[float]) -> None:
    """Give each choice its part of a summary's bars, which stand at `values`."""
    ascending, cuts = _ascending(choices)
    middles = [(below + above) / 2 for below, above in pairwise(values)]
    edges = [2 * values[0] - middles[0], *middles, 2 * values[-1] - middles[-1]]
    below = np.interp(cuts, edges, np.cumsum([0, *bars]) / sum(bars))
    for choice, chance in zip(ascending, np.diff([0, *below, 1]), strict=True):
        choice.chance = max(float(chance), 0)


def _ascending(choices: Sequence[Choice]) -> tuple[list[Choice], list[float]]:
    ascending = sorted(choices, key=lambda choice: choice.value)
    cuts = [
        (below.value + above.value) / 2 if above.floor is None else above.floor
        for below, above in pairwise(ascending)
    ]
    return ascending, cuts
