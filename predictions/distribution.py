"""A batch of distributions over one set of bins."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from predictions.peaks import find_peaks

# Sums of probabilities that differ by less than this are taken as equal.
ROUNDING = 1e-12
MAX_BARS = 25


def softmax(logits: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    weights = np.subtract(logits, logits.max(axis=-1, keepdims=True), out=out)
    np.exp(weights, out=weights)
    weights *= 1 / weights.sum(axis=-1, keepdims=True)
    return weights


@dataclass(frozen=True)
class BarDistribution:
    """`probs` is (items, bins). Density is flat between a bin's `lower` and `upper` edge.

    Bins ascend and do not overlap. A bin of no width is a single score, such as a rubric's level.
    Every answer has one row per item.
    """

    lower: np.ndarray
    upper: np.ndarray
    probs: np.ndarray

    def __len__(self) -> int:
        return len(self.probs)

    def __getitem__(self, rows: int | slice | np.ndarray | list[int]) -> BarDistribution:
        return BarDistribution(self.lower, self.upper, np.atleast_2d(self.probs[rows]))

    @property
    def values(self) -> np.ndarray:
        return (self.lower + self.upper) / 2

    @property
    def widths(self) -> np.ndarray:
        return self.upper - self.lower

    @property
    def stepped(self) -> bool:
        return not self.widths.any()

    @cached_property
    def _cumulative(self) -> np.ndarray:
        return np.cumsum(self.probs, axis=1)

    def mean(self) -> np.ndarray:
        return self.probs @ self.values

    def variance(self) -> np.ndarray:
        centred = self.values - self.values.mean()
        second_moment = self.probs @ (centred**2 + self.widths**2 / 12)
        return np.maximum(second_moment - (self.probs @ centred) ** 2, 0)

    def sd(self) -> np.ndarray:
        return np.sqrt(self.variance())

    def median(self) -> np.ndarray:
        return self.quantile(0.5)

    def quantile(self, share: ArrayLike) -> np.ndarray:
        """The lowest score with at least `share` of the probability at or below it."""
        shares = np.broadcast_to(np.asarray(share, dtype=float), len(self))
        if np.any((shares < 0) | (shares > 1)):
            raise ValueError("A quantile's share must lie between 0 and 1.")
        short = self._cumulative < np.maximum(shares - ROUNDING, ROUNDING)[:, None]
        bins = np.minimum(np.count_nonzero(short, axis=1), len(self.lower) - 1)
        rows = np.arange(len(self))
        beyond = (self._cumulative[rows, bins] - shares) / np.maximum(self.probs[rows, bins], ROUNDING)
        return self.upper[bins] - np.clip(beyond, 0, 1) * self.widths[bins]

    def interval(self, coverage: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """The central interval."""
        return self.quantile((1 - coverage) / 2), self.quantile((1 + coverage) / 2)

    def cdf(self, score: ArrayLike, *, inclusive: bool = True) -> np.ndarray:
        """The chance of at most `score` (one, or one for each item); of less than it if not `inclusive`."""
        return np.sum(self.probs * self._shares_below(score, inclusive), axis=1)

    def covered(self, score: ArrayLike, coverage: float = 0.9) -> np.ndarray:
        """1 for a score in the central interval, 0 outside, and the share inside for a level on its edge."""
        start, end = self.cdf(score, inclusive=False), self.cdf(score)
        low, high = (1 - coverage) / 2, (1 + coverage) / 2
        share = (np.clip(end, low, high) - np.clip(start, low, high)) / np.maximum(end - start, ROUNDING)
        return np.where(end - start > ROUNDING, share, (low <= end) & (end <= high))

    def histogram(self, count: int) -> BarDistribution:
        """The same probability in `count` bins of equal width."""
        edges = np.linspace(self.lower[0], self.upper[-1], count + 1)
        lower, upper = self.lower, self.upper
        if self.stepped:
            # Each level is spread up to its neighbours, or a bin with two levels would look like a peak.
            cuts = np.r_[lower[0], (lower[1:] + lower[:-1]) / 2, lower[-1]]
            lower, upper = cuts[:-1], cuts[1:]
        spread, inner = BarDistribution(lower, upper, self.probs), edges[1:-1]
        below = (spread._shares_below(inner, True) + spread._shares_below(inner, False)) / 2
        shares = np.diff(below, axis=0, prepend=0, append=1)
        return BarDistribution(edges[:-1], edges[1:], self.probs @ shares.T)

    def bars(self) -> BarDistribution:
        """The levels if few, else 24 bins of equal width: what entropy and peaks are measured on."""
        return self if self.stepped and len(self.lower) <= MAX_BARS else self.histogram(MAX_BARS - 1)

    def entropy(self) -> np.ndarray:
        """In nats, over `bars`."""
        probs = self.bars().probs
        return -np.sum(probs * np.log(np.maximum(probs, ROUNDING)), axis=1)

    def modes(self) -> list[list[float]]:
        """Each item's peak, or its two peaks in ascending order if a trough lies between them."""
        bars = self.bars()
        return [sorted(set(pair)) for pair in find_peaks(bars.values, bars.probs).tolist()]

    def sample(self, count: int, seed: int | np.random.Generator | None = None) -> np.ndarray:
        """(items, count) random scores."""
        shares = np.random.default_rng(seed).random((len(self), count))
        rows = np.arange(len(self))[:, None]
        # Lifting each row by its index lets one search serve the whole batch.
        found = np.searchsorted((self._cumulative + rows).ravel(), shares + rows, side="right")
        bins = np.clip(found - rows * len(self.lower), 0, len(self.lower) - 1)
        beyond = (self._cumulative[rows, bins] - shares) / np.maximum(self.probs[rows, bins], ROUNDING)
        return self.upper[bins] - np.clip(beyond, 0, 1) * self.widths[bins]

    def crps(self, score: ArrayLike) -> np.ndarray:
        """The continuous ranked probability score against the true score: lower is better."""
        gaps = np.abs(np.atleast_1d(np.asarray(score, dtype=float))[:, None] - self.values)
        inside = np.maximum(self.widths / 2 - gaps, 0)
        to_truth = np.sum(self.probs * (gaps + inside**2 / np.maximum(self.widths, ROUNDING)), axis=1)
        ranks = 2 * self._cumulative - self.probs - 1
        half_between_draws = (self.probs * ranks) @ self.values + self.probs**2 @ self.widths / 6
        return to_truth - half_between_draws

    def expected_utility(self, utility: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The mean of `utility`, which is given the bins' centres."""
        return np.sum(self.probs * utility(self.values), axis=1)

    def _shares_below(self, score: ArrayLike, inclusive: bool) -> np.ndarray:
        past = np.atleast_1d(np.asarray(score, dtype=float))[:, None] - self.lower
        slack = 1e-7 * (self.upper[-1] - self.lower[0])
        reached = past >= -slack if inclusive else past > slack
        return np.where(self.widths > 0, np.clip(past / np.maximum(self.widths, ROUNDING), 0, 1), reached)
