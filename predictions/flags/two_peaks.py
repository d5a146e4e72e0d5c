"""Two likely scores with a trough between them."""

import numpy as np

from predictions.flags.base import Flag, Scored, Statistics, Summary
from predictions.flags.wording import counted_parts, whole
from predictions.rubric import Rubric


class TwoPeaks(Flag):
    name = "two-peaks"
    label = "Two likely scores"

    def detect(self, batch: Scored, learned: Statistics) -> np.ndarray:
        return np.any([own.peaks[:, 0] < own.peaks[:, 1] for own in (batch.total, *batch.counted)], axis=0)

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        for part in (whole(rubric, summary), *counted_parts(rubric, summary)):
            if len(part.summary["peaks"]) == 2:
                low, high = map(part.label, part.summary["peaks"])
                return part.sentence(f"probably either {low} or {high}, and less likely in between.")
        return "Two quite different scores are both likely."
