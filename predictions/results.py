"""Predictions for a batch of items, as distributions, summaries or records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from predictions.calibration.estimator import with_total
from predictions.distribution import BarDistribution
from predictions.evidence import Evidence
from predictions.flags import FLAGS, raised
from predictions.flags.base import Scored, Statistics
from predictions.model import Forecast, Model
from predictions.outline import Outline, rounded
from predictions.risk import risk

# Items whose bins are in memory at once.
BATCH = 2500


def scored(model: Model, evidence: Evidence, forecast: Forecast, boundaries: Sequence[float]) -> Scored:
    rubric, ties = model.rubric, _ties(evidence)
    units = with_total(rubric, np.where(ties[:, None], 0, forecast.scores))
    scores = [bins.scale.from_unit(own) for bins, own in zip(model.bins, units.T, strict=True)]
    levels = [bins.scale.nearest(own) for bins, own in zip(model.bins, scores, strict=True)]
    if model.bins[-1].scale.levels is None:
        # The stepped criteria keep their levels, and the continuous ones make up what they can of the rest.
        least, most = (
            sum(
                criterion.weight * (level if criterion.values else getattr(criterion, end))
                for criterion, level in zip(rubric.criteria, levels, strict=False)
            )
            for end in ("min", "max")
        )
        levels[-1] = np.clip(scores[-1], least, most)
    *criteria, total = (
        Outline.of(_distribution(model, forecast, ties, scale), scores[scale], levels[scale])
        for scale in range(len(model.bins))
    )
    named = dict(zip(rubric.names, criteria, strict=True))
    risks = np.where(ties, 0, risk(*model.misses(forecast), model.usual_error))
    return Scored(rubric, evidence, total, named, forecast.strangeness, boundaries, risks)


@dataclass(frozen=True)
class Predictions:
    """In the order of the evidence. Each of `forecasts` covers BATCH items."""

    model: Model
    evidence: Evidence
    forecasts: list[Forecast]
    boundaries: Sequence[float]
    statistics: dict[str, Statistics]

    def __len__(self) -> int:
        return len(self.evidence)

    @property
    def keys(self) -> Sequence[str]:
        return self.evidence.keys

    @cached_property
    def total(self) -> BarDistribution:
        return self._distribution(-1)

    @cached_property
    def criteria(self) -> dict[str, BarDistribution]:
        return {name: self._distribution(scale) for scale, name in enumerate(self.model.rubric.names)}

    @cached_property
    def scores(self) -> np.ndarray:
        """The suggested totals."""
        units = with_total(self.model.rubric, np.concatenate([part.scores for part in self.forecasts]))
        return self.model.bins[-1].scale.from_unit(np.where(_ties(self.evidence), 0, units[:, -1]))

    @cached_property
    def priorities(self) -> np.ndarray:
        """Higher is more worth a person's time."""
        return np.concatenate(
            [_priorities(batch, raised(batch, self.statistics)) for batch in self._batches()]
        )

    def summaries(self) -> list[dict[str, Any]]:
        """What lists and the review page show. An item near a boundary also has `boundary`: {at, chance}."""
        return [row for batch in self._batches() for row in self._rows(batch, summary=True)]

    def records(self) -> list[dict[str, Any]]:
        """The results file's rows, without `id` and `mark`."""
        return [row for batch in self._batches() for row in self._rows(batch, summary=False)]

    def _distribution(self, scale: int) -> BarDistribution:
        logits = np.concatenate([forecast.logits[scale] for forecast in self.forecasts])
        return _with_ties(self.model.bins[scale].distribution(logits), _ties(self.evidence))

    def _batches(self) -> Iterator[Scored]:
        for evidence, forecast in zip(batches(self.evidence), self.forecasts, strict=True):
            yield scored(self.model, evidence, forecast, self.boundaries)

    def _rows(self, batch: Scored, summary: bool) -> list[dict[str, Any]]:
        describe = Outline.summaries if summary else Outline.records
        rows, flags = describe(batch.total), raised(batch, self.statistics)
        priorities = rounded(_priorities(batch, flags))
        criteria = zip(*map(describe, batch.criteria.values()), strict=True)
        for row, own_flags, priority, parts in zip(rows, flags.tolist(), priorities, criteria, strict=True):
            row["flags"] = [name for name, up in zip(FLAGS, own_flags, strict=True) if up]
            row["priority"] = priority
            row["criteria"] = dict(zip(batch.criteria, parts, strict=True))
        for flag, mask in zip(FLAGS.values(), flags.T, strict=True):
            if summary and mask.any():
                for name, details in flag.details(batch).items():
                    for index in np.flatnonzero(mask):
                        rows[index][name] = details[index]
        return rows


def batches(evidence: Evidence) -> Iterator[Evidence]:
    """At least one, even if it is empty."""
    if len(evidence) <= BATCH:
        yield evidence
        return
    for start in range(0, len(evidence), BATCH):
        yield evidence.take(np.arange(start, min(start + BATCH, len(evidence))))


def _priorities(batch: Scored, flags: np.ndarray) -> np.ndarray:
    urgency = np.array([flag.urgency for flag in FLAGS.values()])
    return batch.risk + np.max(flags * urgency, axis=1)


def _distribution(model: Model, forecast: Forecast, ties: np.ndarray, scale: int) -> BarDistribution:
    return _with_ties(model.bins[scale].distribution(forecast.logits[scale]), ties)


def _ties(evidence: Evidence) -> np.ndarray:
    return np.array(["identical" in signals for signals in evidence.signals], dtype=bool)


def _with_ties(distribution: BarDistribution, ties: np.ndarray) -> BarDistribution:
    """Identical answers tie for certain."""
    distances = np.abs(distribution.values)
    closest = np.isclose(distances, distances.min(), atol=1e-12)
    distribution.probs[ties] = closest / closest.sum()
    return distribution
