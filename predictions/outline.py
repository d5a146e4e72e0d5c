"""The few numbers that stand for a distribution in lists, flags and exports."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from predictions.distribution import BarDistribution
from predictions.peaks import find_peaks

DECIMALS = 6


def rounded(numbers: np.ndarray, decimals: int = DECIMALS) -> Any:
    """As plain lists, without negative zeros."""
    return (numbers.round(decimals) + 0).tolist()


@dataclass(frozen=True)
class Outline:
    """One scale's predictions for a batch of items."""

    score: np.ndarray
    level: np.ndarray
    distribution: BarDistribution
    bars: BarDistribution
    peaks: np.ndarray

    @classmethod
    def of(cls, distribution: BarDistribution, score: np.ndarray, level: np.ndarray) -> Outline:
        bars = distribution.bars()
        return cls(score, level, distribution, bars, find_peaks(bars.values, bars.probs))

    @property
    def entropy(self) -> np.ndarray:
        return self.distribution.entropy()

    def summaries(self) -> list[dict[str, Any]]:
        low, high = self.distribution.interval(0.9)
        return self._rows(
            sd=rounded(self.distribution.sd()),
            low=rounded(low, 9 if self.distribution.stepped else DECIMALS),
            high=rounded(high, 9 if self.distribution.stepped else DECIMALS),
            bars=rounded(self.bars.probs, 3),
            peaks=[pair if pair[0] < pair[1] else pair[:1] for pair in rounded(self.peaks)],
        )

    def records(self) -> list[dict[str, Any]]:
        values, probs = _thinned(self.distribution)
        return self._rows(values=[rounded(values, 9)] * len(probs), probs=rounded(probs, 9))

    def _rows(self, **more: list[Any]) -> list[dict[str, Any]]:
        columns = {
            "score": rounded(self.score),
            "level": rounded(self.level, 9 if self.distribution.stepped else DECIMALS),
            "mean": rounded(self.distribution.mean()),
            **more,
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _thinned(distribution: BarDistribution) -> tuple[np.ndarray, np.ndarray]:
    """The levels, or about 100 runs of ten bins, since all 1,024 would make each item's record 25 kB."""
    if distribution.stepped:
        return distribution.values, distribution.probs
    wide = distribution.widths > 0
    starts_run = wide & ((np.cumsum(wide) - 1) % 10 == 0)
    starts = np.flatnonzero(starts_run | (~wide & np.r_[True, wide[:-1]]))
    ends = np.r_[starts[1:], len(wide)] - 1
    values = (distribution.lower[starts] + distribution.upper[ends]) / 2
    return values.round(DECIMALS), np.add.reduceat(distribution.probs, starts, axis=1)
