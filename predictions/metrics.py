"""Agreement between people's scores and predicted ones."""

import numpy as np
from numpy.typing import ArrayLike

# How many marks' worth of belief says that the judge's scale needs no stretching.
SLOPE_PRIOR_MARKS = 3


def ccc(human: ArrayLike, predicted: ArrayLike) -> float:
    """Lin's concordance correlation. NaN when there are no scores, or all are one and the same."""
    human, predicted = np.asarray(human, dtype=float), np.asarray(predicted, dtype=float)
    if not human.size:
        return float("nan")
    covariance = np.mean((human - human.mean()) * (predicted - predicted.mean()))
    spread = human.var() + predicted.var() + (human.mean() - predicted.mean()) ** 2
    return float(2 * covariance / spread) if spread > 1e-20 else float("nan")


def nmse(human: ArrayLike, predicted: ArrayLike) -> float:
    """Mean squared error over the variance of the human scores. NaN when they do not vary."""
    human, predicted = np.asarray(human, dtype=float), np.asarray(predicted, dtype=float)
    if not human.size or not np.ptp(human):
        return float("nan")
    return float(np.mean((human - predicted) ** 2) / human.var())


def calibrated_errors(judge_scores: ArrayLike, marks: ArrayLike, *, mirrored: bool = False) -> np.ndarray:
    """Prediction minus mark for each item, from a line fitted to the other items.

    The line's slope is pulled toward 1. For a mirrored kind it passes through zero.
    """
    judge, human = np.asarray(judge_scores, dtype=float), np.asarray(marks, dtype=float)
    if len(judge) < 2:
        return judge - human
    centred = judge if mirrored else judge - judge.mean()
    design = centred[:, None] if mirrored else np.column_stack([centred, np.ones(len(judge))])
    precision = design.T @ design
    precision[0, 0] += SLOPE_PRIOR_MARKS * np.mean(centred**2) + 1e-12
    solved = np.linalg.solve(precision, design.T)
    gaps = judge - human
    return (gaps - design @ (solved @ gaps)) / (1 - np.sum(design * solved.T, axis=1))
