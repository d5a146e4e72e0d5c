"""Measures versions against the marks, and against the rubric alone on the same items."""

import math
from collections.abc import Sequence

import numpy as np

from predictions.evolution.search import Error, Search, Version
from predictions.metrics import calibrated_errors
from predictions.rubric import Rubric

# A gain smaller than this share of the error is not worth scoring everything again.
SMALLEST_GAIN = 0.02


class Comparison:
    """Arrays are (items, counted criteria), NaN where unmarked. Items that either failed on are left out."""

    def __init__(self, rubric: Rubric, search: Search, version: Version, keys: Sequence[str]) -> None:
        plain = search.versions[0]
        counted = [criterion for criterion in rubric.criteria if criterion.weight]
        readable = [key for key in keys if plain.scores.get(key) and key in version.scores]
        self.keys = [key for key in readable if version.scores[key]]
        self.failed_share = 1 - len(self.keys) / len(readable) if readable else 0.0
        self.names = [criterion.name for criterion in counted]
        self._weights = np.array([criterion.weight for criterion in counted])
        self._mirrored = rubric.task_kind.mirrored
        self.marks, self.judged, self._plain = (
            np.array(
                [[(scores[key] or {}).get(name, np.nan) for name in self.names] for key in self.keys]
            ).reshape(len(self.keys), len(counted))
            for scores in (search.marks, version.scores, plain.scores)
        )

    def item_errors(self, *, calibrated: bool = False, plain: bool = False) -> np.ndarray:
        """One size for each item, in points of the total."""
        judged = self._plain if plain else self.judged
        errors = self._calibrated(judged) if calibrated else judged - self.marks
        return np.sqrt(np.nansum((errors * self._weights) ** 2, axis=1))

    def loss(self, *, calibrated: bool, plain: bool = False) -> float:
        errors = self.item_errors(calibrated=calibrated, plain=plain)
        return float(np.mean(errors**2)) if self.keys else math.inf

    def gain(self, *, calibrated: bool = True) -> float:
        """The share of the plain rubric's squared error that this version removes."""
        before, after = self.loss(calibrated=calibrated, plain=True), self.loss(calibrated=calibrated)
        return (before - after) / max(before, 1e-9) if self.keys else -math.inf

    def runs_backwards(self) -> bool:
        """Calibration could turn such scores round, but the reasons beside them would still mislead."""
        marks, judged = (np.ma.masked_invalid(each * self._weights) for each in (self.marks, self.judged))
        return bool(self.keys) and float(((marks - marks.mean(axis=0)) * judged).sum()) < -1e-9

    def beats_noise(self) -> bool:
        """A one-sided paired t-test at 2.5%: strict, because the best of three is being tested."""
        if len(self.keys) < 3 or self.gain() < SMALLEST_GAIN:
            return False
        from scipy.special import stdtrit

        gains = self.item_errors(calibrated=True, plain=True) - self.item_errors(calibrated=True)
        noise = gains.std(ddof=1) / math.sqrt(len(gains))
        return bool(gains.mean() > stdtrit(len(gains) - 1, 0.975) * noise)

    def error(self) -> Error | None:
        if not self.keys:
            return None
        marks = np.ma.masked_invalid(self.marks * self._weights)
        variance = float(((marks - marks.mean(axis=0)) ** 2).sum()) / len(self.keys)
        varies = variance > 1e-12
        return Error(
            marks=len(self.keys),
            miss=np.nanmean(abs(self.judged - self.marks)),
            plain_miss=np.nanmean(abs(self._plain - self.marks)),
            nmse=self.loss(calibrated=False) / variance if varies else None,
            calibrated_nmse=self.loss(calibrated=True) / variance if varies else None,
        )

    def _calibrated(self, judged: np.ndarray) -> np.ndarray:
        errors = np.full_like(judged, np.nan)
        for column, marks in enumerate(self.marks.T):
            marked = ~np.isnan(marks)
            scores = judged[marked, column]
            errors[marked, column] = calibrated_errors(scores, marks[marked], mirrored=self._mirrored)
        return errors
