"""The one number suggested for a criterion. A mean is too timid: it pulls all work toward the middle."""

from dataclasses import dataclass

import numpy as np

from predictions.calibration.calibrator import Estimate
from predictions.calibration.estimator import total_shares, with_total
from predictions.rubric import Rubric

# The means are stretched this share of the way (in logarithms) back to the spread of people's scores.
STRETCH = 0.5
MOST_STRETCH = 1.5
# At this many marks the head's mean counts as much as the calibrator's, which is steadier with few.
HEAD_MARKS = 30


@dataclass(frozen=True)
class Stretch:
    """One `centre` and `factor` for each criterion.

    A score starts as the judge's own and each mark halves that share, so that one odd mark moves it little.
    """

    judge_share: float
    head_share: float
    centre: np.ndarray
    factor: np.ndarray

    @classmethod
    def learn(cls, rubric: Rubric, calibrated: np.ndarray, shaped: Estimate, marks: int) -> Stretch:
        """From a project's means by the calibrator, and its moments by the head with the total's last."""
        head_share = marks / (marks + HEAD_MARKS)
        means = with_total(rubric, _blend(calibrated, shaped.mean[:, :-1], head_share))
        centre = np.zeros(means.shape[1]) if rubric.task_kind.mirrored else means.mean(axis=0)
        explained = np.mean((means - centre) ** 2, axis=0) + 1e-9
        factor = np.minimum((1 + shaped.variance.mean(axis=0) / explained) ** (STRETCH / 2), MOST_STRETCH)
        # The counted criteria share the total's factor, so that their scores add up to its score.
        return cls(
            0.5**marks, head_share, centre[:-1], np.where(total_shares(rubric) > 0, factor[-1], factor[:-1])
        )

    def scores(self, judge: np.ndarray, calibrated: np.ndarray, shaped: Estimate) -> np.ndarray:
        means = _blend(calibrated, shaped.mean[:, :-1], self.head_share)
        stretched = np.clip(self.centre + self.factor * (means - self.centre), -0.5, 0.5)
        return stretched + self.judge_share * np.nan_to_num(judge - stretched)


def _blend(calibrated: np.ndarray, shaped: np.ndarray, head_share: float) -> np.ndarray:
    return (1 - head_share) * np.clip(calibrated, -0.5, 0.5) + head_share * shaped
