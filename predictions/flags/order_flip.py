"""A judge whose verdict changes with the order of the two answers."""

import numpy as np

from predictions.arrays import known_mean
from predictions.calibration.estimator import total_shares
from predictions.calibration.judge_features import unit_rollouts
from predictions.flags.base import Flag, Scored, Statistics, Summary
from predictions.rubric import Rubric

# Each order must lean this far, as a share of the scale, to count as a verdict.
LEAST_LEAN = 0.02


class OrderFlip(Flag):
    name = "order-flip"
    label = "Verdict flips with the order"

    def detect(self, batch: Scored, learned: Statistics) -> np.ndarray:
        if not batch.rubric.task_kind.mirrored:
            return super().detect(batch, learned)
        rollouts, shares = unit_rollouts(batch.rubric, batch.evidence.rollouts), total_shares(batch.rubric)
        first, second = (known_mean(rollouts[:, :, order::2], 2, 0) @ shares for order in (0, 1))
        return (first * second < 0) & (np.minimum(np.abs(first), np.abs(second)) >= LEAST_LEAN)

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        return "The judge preferred a different answer when the two were swapped."
