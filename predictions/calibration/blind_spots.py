"""What the marks' own errors cannot show."""

import numpy as np

from predictions.arrays import known_mean
from predictions.calibration.features import Features
from predictions.calibration.inputs import Inputs
from predictions.labels import Labels

# How far other work may lie from marks that cover only one part of the scale, as a share of the scale.
UNSEEN_SPREAD = 0.2
# People's marks are expected to spread at least this much, and at least as much as the judge's scores.
LEAST_USUAL_SPREAD = 0.15
# The marked items are a lopsided sample once their mean is this many standard errors from the project's.
LOPSIDED = 2.3
# Marks begin to be from one end of the class, and then surely are, at these numbers of standard errors.
# No more than ONE_END_MARKS marks are counted, so that a slight lean is never enough.
ONE_END = (2, 3)
ONE_END_MARKS = 20
# They must also be narrow: wholly so, and no longer, at these multiples of the usual spread.
NARROW = (0.7, 1.2)
MOST_POOLED = 0.9


def pooled_share(features: Features, marked: Inputs, labels: Labels, criterion: int) -> float:
    """Marks from one end of the class flatten the line, so this far they count together as one mark."""
    rows = ~np.isnan(labels.units[:, criterion])
    marks = labels.units[rows, criterion]
    if len(marks) < 2 or features.rubric.task_kind.mirrored:
        return 0.0
    # High marks for work that looks weak are news about the judge, and must count in full.
    end = np.sign(marks.mean() - features.habits.centre[criterion])
    lean = np.max(end * _leans(features, marked, rows, criterion)) * np.sqrt(min(len(marks), ONE_END_MARKS))
    spread = marks.std() / max(features.habits.spread[criterion], LEAST_USUAL_SPREAD)
    return float(np.interp(lean, ONE_END, (0, MOST_POOLED)) * np.interp(spread, NARROW, (1, 0)))


def hidden_variance(features: Features, marked: Inputs, labels: Labels, criterion: int) -> float:
    """Disputes between people, and the part of the scale that the marks leave unseen."""
    rows = ~np.isnan(labels.units[:, criterion])
    marks, spread = labels.units[rows, criterion], features.habits.spread[criterion]
    dispute = float(known_mean(labels.dispute[:, criterion], 0, 0))
    if len(marks) < 2:
        return dispute
    usual = max(spread, LEAST_USUAL_SPREAD)
    if np.ptp(marks) < 1e-9:
        return dispute + max(usual, UNSEEN_SPREAD) ** 2
    if features.rubric.task_kind.mirrored:
        return dispute
    lopsidedness = max(np.max(_leans(features, marked, rows, criterion) ** 2) - LOPSIDED**2 / len(marks), 0)
    narrowness = np.clip(1.5 - marks.std() / usual, 0, 1)
    return float(dispute + lopsidedness * (narrowness * max(usual, UNSEEN_SPREAD)) ** 2)


def _leans(features: Features, marked: Inputs, rows: np.ndarray, criterion: int) -> np.ndarray:
    """The marked items' average judge's score, length and language, in the project's standard deviations."""
    judge = marked.filled_judge[:, criterion] / features.habits.spread[criterion]
    return np.column_stack([judge, marked.plain[:, :1], marked.encoded[:, :1]])[rows].mean(axis=0)
