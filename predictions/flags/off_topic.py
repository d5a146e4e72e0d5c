"""Work on another subject than the rest."""

import numpy as np

from predictions.flags.base import Scored, Statistics, Summary
from predictions.flags.straying import Straying
from predictions.rubric import Rubric


class OffTopic(Straying):
    name = "off-topic"
    label = "May be off topic"

    def detect(self, batch: Scored, learned: Statistics) -> np.ndarray:
        return self.strays(batch, learned)[1]

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        return (
            "This seems to be on another subject than the other work, so good writing may flatter its score."
        )
