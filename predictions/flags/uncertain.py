"""High entropy: a distribution that is wide, and wider than this project's usually are."""

import numpy as np

from predictions.flags.base import Flag, Scored, Statistics, Summary
from predictions.flags.wording import whole
from predictions.rubric import Rubric

MOST_FLAGGED = 0.12
# In nats. The margin keeps a steadily wide model from flagging anything.
ABOVE_THE_MEDIAN = 0.12
# The entropy of an 80% chance against a 20% one.
LEAST_ENTROPY = 0.5


class Uncertain(Flag):
    name = "uncertain"
    label = "Uncertain"

    def learn(self, project: Scored, marked: np.ndarray) -> Statistics:
        median, high = np.quantile(project.total.entropy, [0.5, 1 - MOST_FLAGGED])
        return {"limit": np.array(max(high + 1e-9, median + ABOVE_THE_MEDIAN, LEAST_ENTROPY))}

    def detect(self, batch: Scored, learned: Statistics) -> np.ndarray:
        return batch.total.entropy > learned["limit"]

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        part = whole(rubric, summary)
        low, high = part.label(part.summary["low"]), part.label(part.summary["high"])
        return f"Less certain than most: it could be anywhere from {low} to {high}."
