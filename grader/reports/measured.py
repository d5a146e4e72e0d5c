"""The things that a report has figures for: the total, and each criterion."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from grader.projects.marks import usable_scores
from predictions import bar_values
from predictions.rubric import Criterion, Rubric

# On a scale without levels, an error of less than this share of it is not worth correcting.
TOLERATED_SHARE = 0.1


@dataclass(frozen=True)
class Measured:
    rubric: Rubric
    # None for the total.
    criterion: Criterion | None

    @property
    def name(self) -> str:
        return self.criterion.name if self.criterion else "Total"

    @property
    def ends(self) -> tuple[float, float]:
        own = self.criterion
        return (own.min, own.max) if own else (self.rubric.min_total, self.rubric.max_total)

    @property
    def bar_values(self) -> list[float]:
        return bar_values(self.rubric, self.criterion.name if self.criterion else None)

    @property
    def levels(self) -> list[float] | None:
        """None where the scores are too many for an exact match to mean anything."""
        values = list(self.criterion.values or ()) if self.criterion else None
        return values if values == self.bar_values else None

    @property
    def tolerance(self) -> float:
        """How far off a suggestion can be and still count as right."""
        low, high = self.ends
        reach = 0 if self.levels else TOLERATED_SHARE * (high - low)
        return math.floor(reach + 1e-9) if self._is_in_whole_points else reach

    def suggested(self, summary: Mapping[str, Any]) -> float:
        """What approving gives, so the total is that of the criteria. A pair is listed by its estimate."""
        if self.rubric.task_kind.mirrored:
            return self.part_of(summary)["score"]
        if self.criterion:
            return self.part_of(summary)["level"]
        return sum(each.weight * summary["criteria"][each.name]["level"] for each in self.rubric.criteria)

    def marked(self, scores: Mapping[str, float]) -> float | None:
        usable = usable_scores(self.rubric, scores)
        return usable.get(self.criterion.name) if self.criterion else self.rubric.total(usable)

    def part_of(self, whole: Mapping[str, Any]) -> Mapping[str, Any]:
        """Of an item's summary."""
        return whole["criteria"][self.criterion.name] if self.criterion else whole

    @property
    def _is_in_whole_points(self) -> bool:
        criteria = [self.criterion] if self.criterion else self.rubric.criteria
        return not self.rubric.task_kind.mirrored and all(
            each.values and each.weight % 1 == 0 and all(value % 1 == 0 for value in each.values)
            for each in criteria
        )


def measured_in(rubric: Rubric) -> list[Measured]:
    """The total first, which is one of the criteria when that alone counts."""
    criteria = [Measured(rubric, criterion) for criterion in rubric.criteria]
    weights = [criterion.weight for criterion in rubric.criteria]
    if sum(weights) == max(weights) == 1:
        return [criteria.pop(weights.index(1)), *criteria]
    return [Measured(rubric, None), *criteria]
