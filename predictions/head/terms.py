"""What the head starts from, and the smooth shapes that it may add."""

from dataclasses import dataclass

import numpy as np

from predictions.arrays import known_mean
from predictions.head.bins import Bins
from predictions.head.situations import CUES_START, Situation

# The prior standard deviation of each kind of weight: small, so that few marks make a small correction.
WIDTH_SD = 0.15
CUE_SD = 0.1
PLACE_SD = 0.12
SPLIT_SD = 0.2
SMOOTH_SD = 0.25
LEVEL_SD = 0.3
EXACT_SD = 0.6
# Before any marks, rollouts that disagree already bend the distribution this far toward themselves.
SPLIT_START = 0.3
SMOOTH_BUMPS = 7
PLACE_BUMPS = 11
LEVELS_WITH_OWN_WEIGHT = 25
ROLLOUT_WIDTH = 0.5
# The logistic's 90% interval is a little narrower than that of the Student t which it stands for.
WIDEN = 1.03
# A rough estimate is sometimes wholly wrong: this multiple of its variance is spread over the whole scale.
BLUNDERS = 0.9
MOST_BLUNDERS = 0.06


@dataclass(frozen=True)
class Terms:
    """A cell's logit is `start`, plus a weighted sum of: `split`, `far` times each of `cues`, and `shared`.

    `far` grows with the distance from the estimate, so its weight sets the width, and past a point makes
    two peaks. `split` favours the scores near each rollout. `shared` (cells, terms) is how much this
    person favours each part of the scale, whatever the item.
    """

    start: np.ndarray
    split: np.ndarray
    far: np.ndarray
    cues: np.ndarray
    shared: np.ndarray
    own_sds: np.ndarray
    shared_sds: np.ndarray

    @classmethod
    def of(cls, bins: Bins, situation: Situation) -> Terms:
        mean, variance = situation.mean[:, None], situation.variance[:, None] * WIDEN
        # The errors that the variance was learnt from include the rounding to a level, which the cells redo.
        rounding = np.median(np.diff(bins.centres)) ** 2 / 12
        sd = np.sqrt(variance - rounding * variance / (variance + 2 * rounding))
        blunders = np.minimum(BLUNDERS * variance, MOST_BLUNDERS)
        masses = (1 - blunders) * _cell_masses(bins, mean, sd) + blunders / len(bins.centres)
        split = _split(bins, mean, sd, situation.strays, masses)
        far = np.log1p(((bins.centres - mean) / sd) ** 2)
        places = _bumps(np.abs(situation.mean) if bins.scale.mirrored else situation.mean, PLACE_BUMPS)
        cues = np.hstack([np.ones_like(mean), situation.cues, places])
        own_sds = np.repeat(
            [SPLIT_SD, WIDTH_SD, CUE_SD, PLACE_SD], [1, 1, situation.cues.shape[1], PLACE_BUMPS]
        )
        shared, shared_sds = _shared(bins)
        start = np.log(masses) + SPLIT_START * split + far * (situation.cues @ CUES_START)[:, None]
        return cls(start, split, far, cues, shared, own_sds, shared_sds)

    def logits(self, weights: np.ndarray) -> np.ndarray:
        """(items, cells). `weights` has a row for each item."""
        split, cues, shared = np.split(weights, [1, len(self.own_sds)], axis=1)
        return (
            self.start
            + split * self.split
            + np.vecdot(cues, self.cues)[:, None] * self.far
            + shared @ self.shared.T
        )

    def stacked(self) -> np.ndarray:
        """(items, cells, terms), in the order of the weights."""
        shared = np.broadcast_to(self.shared, (len(self.start), *self.shared.shape))
        return np.concatenate(
            [self.split[..., None], self.far[..., None] * self.cues[:, None], shared], axis=2
        )


def _split(
    bins: Bins, mean: np.ndarray, sd: np.ndarray, strays: np.ndarray, masses: np.ndarray
) -> np.ndarray:
    split = np.zeros_like(masses)
    rows = (np.abs(strays) > 1e-9).any(axis=1)
    mean, width, floor = mean[rows], sd[rows] * ROLLOUT_WIDTH, 0.1 * masses[rows]
    around_rollouts = known_mean(_cell_masses(bins, mean + strays[rows].T[..., None], width), 0)
    split[rows] = np.log((around_rollouts + floor) / (_cell_masses(bins, mean, width) + floor))
    return split


def _shared(bins: Bins) -> tuple[np.ndarray, np.ndarray]:
    cells = np.arange(len(bins.centres))[:, None]
    groups = [(_bumps(bins.centres, SMOOTH_BUMPS), SMOOTH_SD), (cells == bins.exact_cells, EXACT_SD)]
    if bins.scale.levels is not None and len(cells) <= LEVELS_WITH_OWN_WEIGHT:
        groups.append((cells == cells.T, LEVEL_SD))
    terms = np.hstack([group for group, _ in groups])
    if bins.scale.mirrored:
        terms = (terms + terms[::-1]) / np.sqrt(2)
    return terms, np.concatenate([np.full(group.shape[1], sd) for group, sd in groups])


def _bumps(units: np.ndarray, count: int) -> np.ndarray:
    return np.exp(-(((units[:, None] - np.linspace(-0.5, 0.5, count)) * (count - 1)) ** 2) / 2)


def _cell_masses(bins: Bins, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """From a logistic density, whose tails are close to those of the calibrator's Student t."""
    below = np.tanh((bins.cuts - mean) * (np.pi / np.sqrt(12) / sd))
    return np.diff(below, axis=-1, prepend=-1, append=1) / 2 + 1e-6
