"""What the head is told about an item: the calibrator's estimate, and hints that the item is a hard one."""

from dataclasses import dataclass

import numpy as np

from predictions.arrays import Standard, known_mean
from predictions.calibration.calibrator import Estimate
from predictions.calibration.estimator import Estimator, with_total
from predictions.calibration.inputs import Inputs
from predictions.head.strangeness import widening
from predictions.rubric import Rubric

# Each cue's weight before any marks, in the order of `_cues`.
CUES_START = np.array([0.1, 0.12, 0.1, 0.07, 0])
# Differences in a cue that are small beside this share of the scale are not blown up by standardising.
LEAST_CUE_SD = 0.02


@dataclass(frozen=True)
class Situation:
    """What the head knows of each item on one scale.

    `strays` is (items, rollouts): each rollout's distance from their mean. `cues` are standardised
    hints that an item is harder than usual; swapping a comparison's answers does not change them.
    """

    mean: np.ndarray
    variance: np.ndarray
    strays: np.ndarray
    cues: np.ndarray

    def take(self, rows: np.ndarray) -> Situation:
        return Situation(self.mean[rows], self.variance[rows], self.strays[rows], self.cues[rows])


def learn_cues(rubric: Rubric, project: Inputs, criteria: Estimate) -> Standard:
    cues = _cues(rubric, project, with_total(rubric, criteria.mean))
    centre = known_mean(cues, 0, 0)
    return Standard(centre, 1 / np.sqrt(known_mean((cues - centre) ** 2, 0, 0) + LEAST_CUE_SD**2))


def situations(
    estimator: Estimator, standard: Standard, inputs: Inputs, criteria: Estimate, strangeness: np.ndarray
) -> list[Situation]:
    """For each criterion, then the total."""
    rubric = estimator.features.rubric
    estimate = estimator.with_total(criteria)
    variance = estimate.variance * widening(strangeness)[:, None]
    rollouts = with_total(rubric, inputs.rollouts)
    strays = rollouts - known_mean(rollouts, 2)[..., None]
    cues = np.nan_to_num(standard(_cues(rubric, inputs, estimate.mean)))
    return [
        Situation(estimate.mean[:, scale], variance[:, scale], strays[:, scale], cues[:, scale])
        for scale in range(len(rubric.criteria) + 1)
    ]


def _cues(rubric: Rubric, inputs: Inputs, means: np.ndarray) -> np.ndarray:
    """(items, scales, cues), NaN where unknown."""
    rollouts = with_total(rubric, inputs.rollouts)
    judge = known_mean(rollouts, 2)
    repeated = np.sum(~np.isnan(rollouts), axis=2) > 1
    against_itself = np.where(repeated, known_mean(np.abs(rollouts - judge[..., None]), 2), np.nan)
    echo = np.where(inputs.has_states[:, None], inputs.echoes[:, 1], inputs.echoes[:, 0])
    against_text = np.abs(with_total(rubric, inputs.judge - echo))
    against_estimate = np.abs(judge - means)
    unusual_text = np.broadcast_to(np.sqrt(np.mean(inputs.plain**2, axis=1, keepdims=True)), means.shape)
    place = np.abs(means) if rubric.task_kind.mirrored else means
    return np.stack([against_itself, against_text, against_estimate, unusual_text, place], axis=2)
