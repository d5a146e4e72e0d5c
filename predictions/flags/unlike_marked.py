"""Work that the marks say little about."""

import numpy as np

from predictions.flags.base import Flag, Scored, Statistics, Summary
from predictions.rubric import Rubric


class UnlikeMarked(Flag):
    name = "unlike-marked"
    label = "Unlike the marked work"

    def detect(self, batch: Scored, learned: Statistics) -> np.ndarray:
        return batch.strangeness > 1

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        return "This is unlike any work marked so far, so its score is more of a guess."
