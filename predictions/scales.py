"""The scale of a criterion or of the total. The method works in units where each runs from -0.5 to 0.5."""

from dataclasses import dataclass

import numpy as np

from predictions.distribution import MAX_BARS
from predictions.rubric import Criterion, Rubric

BINS = 1024


@dataclass(frozen=True)
class Scale:
    """`levels` is None when any score is allowed, or there are more than BINS of them."""

    low: float
    high: float
    levels: np.ndarray | None
    mirrored: bool

    @property
    def span(self) -> float:
        return self.high - self.low

    def to_unit(self, scores: np.ndarray) -> np.ndarray:
        return (scores - (self.low + self.high) / 2) / self.span

    def from_unit(self, units: np.ndarray) -> np.ndarray:
        return np.clip(units * self.span + (self.low + self.high) / 2, self.low, self.high)

    def nearest(self, scores: np.ndarray) -> np.ndarray:
        if self.levels is None:
            return np.clip(scores, self.low, self.high)
        cuts = (self.levels[1:] + self.levels[:-1]) / 2
        # A score half-way between two levels goes to the one farther from zero, as in a spreadsheet.
        upward, downward = (np.searchsorted(cuts, scores, side=side) for side in ("right", "left"))
        return self.levels[np.where(scores >= 0, upward, downward)]


def criterion_scale(rubric: Rubric, criterion: Criterion) -> Scale:
    levels = np.array(criterion.values, dtype=float) if criterion.values else None
    return Scale(criterion.min, criterion.max, levels, rubric.task_kind.mirrored)


def total_scale(rubric: Rubric) -> Scale:
    return Scale(rubric.min_total, rubric.max_total, _possible_totals(rubric), rubric.task_kind.mirrored)


def bar_values(rubric: Rubric, name: str | None = None) -> list[float]:
    """Where a summary's bars stand, for a criterion or (None) the total."""
    if name is None:
        scale = total_scale(rubric)
    else:
        scale = criterion_scale(rubric, rubric.criteria[rubric.names.index(name)])
    if scale.levels is not None and len(scale.levels) <= MAX_BARS:
        return scale.levels.tolist()
    edges = np.linspace(scale.low, scale.high, MAX_BARS)
    return ((edges[1:] + edges[:-1]) / 2).round(6).tolist()


def _possible_totals(rubric: Rubric) -> np.ndarray | None:
    totals = np.zeros(1)
    for criterion in rubric.criteria:
        if not criterion.weight:
            continue
        if not criterion.values:
            return None
        sums = np.sort(np.add.outer(totals, criterion.weight * np.array(criterion.values)).ravel())
        # Thirds add up to totals that differ only in their last decimals.
        totals = sums[np.r_[True, np.diff(sums) > 1e-7 * np.ptp(sums)]]
        if len(totals) > BINS:
            return None
    return totals.round(9) + 0
