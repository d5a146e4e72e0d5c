"""The judge's rollouts as one score for each criterion, however many rollouts an item has."""

from dataclasses import dataclass

import numpy as np

from predictions.arrays import known_mean
from predictions.rubric import Rubric
from predictions.scales import criterion_scale

# The judge's spread over the items is pulled toward this, by this many items' worth.
USUAL_SPREAD = 0.2
USUAL_SPREAD_ITEMS = 3


def unit_rollouts(rubric: Rubric, rollouts: np.ndarray) -> np.ndarray:
    """On the unit scale, and with room for at least one rollout."""
    if not rollouts.shape[2]:
        return np.full((*rollouts.shape[:2], 1), np.nan)
    scales = [criterion_scale(rubric, criterion) for criterion in rubric.criteria]
    units = np.stack([scale.to_unit(rollouts[:, c].astype(float)) for c, scale in enumerate(scales)], axis=1)
    return np.where(np.isfinite(units), np.clip(units, -0.5, 0.5), np.nan)


@dataclass(frozen=True)
class JudgeHabits:
    """For each criterion: the judge's average, and its variance `between` items and `within` one item.

    `usual_count` is how many rollouts the marked items have, and `leanings` is how far the first, second...
    lie from the mean of them all, since recorded rollouts may come from different prompts.
    """

    heard: np.ndarray
    centre: np.ndarray
    between: np.ndarray
    within: np.ndarray
    leanings: np.ndarray
    usual_count: int

    @classmethod
    def learn(cls, rollouts: np.ndarray, marked_rows: np.ndarray, mirrored: bool) -> JudgeHabits:
        counts = np.sum(~np.isnan(rollouts), axis=2)
        means = known_mean(rollouts, 2)
        most = counts.max(axis=1, initial=0)
        typical = most[marked_rows] if most[marked_rows].any() else most
        usual_count = int(np.ceil(np.median(typical[typical > 0]))) if typical.any() else 1
        centre = np.zeros(rollouts.shape[1]) if mirrored else known_mean(means, 0, 0)
        gaps = np.where((counts >= max(usual_count, 2))[..., None], rollouts - means[..., None], np.nan)
        leanings = np.zeros(rollouts.shape[1:])
        if not mirrored:
            leanings = np.nansum(gaps, axis=0) / (np.sum(~np.isnan(gaps), axis=0) + 5)
        repeats = np.maximum(np.sum(~np.isnan(gaps), axis=2) - 1, 0).sum(axis=0)
        within = np.nansum((gaps - leanings) ** 2, axis=(0, 2)) / np.maximum(repeats, 1)
        judged = np.sum(counts > 0, axis=0)
        spread = np.nansum((means - centre) ** 2, axis=0) + USUAL_SPREAD_ITEMS * USUAL_SPREAD**2
        spread /= judged + USUAL_SPREAD_ITEMS
        noise = within * known_mean(1 / np.where(counts > 0, counts, np.nan), 0, 1)
        between = np.maximum(spread - noise, spread / 10)
        return cls(judged > 0, centre, between, within, leanings, usual_count)

    @property
    def spread(self) -> np.ndarray:
        """The standard deviation, over items, of the mean of the usual number of rollouts."""
        return np.sqrt(self.between + self.within / self.usual_count)

    def reliability(self, counts: np.ndarray | int) -> np.ndarray:
        """The share of the variance in the mean of the usual rollouts that `counts` rollouts reveal."""
        return np.minimum(self.spread**2 / (self.between + self.within / np.maximum(counts, 1)), 1)

    def scores(self, rollouts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The likely mean of the usual rollouts, from the centre (NaN if unjudged), and its variance."""
        counts = np.sum(~np.isnan(rollouts), axis=2)
        leanings = np.zeros(rollouts.shape[1:])
        shared = min(rollouts.shape[2], self.leanings.shape[1])
        leanings[:, :shared] = self.leanings[:, :shared]
        reliability = self.reliability(counts)
        scores = (known_mean(rollouts - leanings, 2) - self.centre) * reliability
        return scores, self.spread**2 * (1 - reliability)
