"""Length that adds nothing: repeats, which raise a signal, or a passage on another subject."""

import numpy as np

from predictions.flags.base import Scored, Statistics, Summary
from predictions.flags.straying import Straying
from predictions.rubric import Rubric


class Padded(Straying):
    name = "padded"
    label = "May be padded"

    def detect(self, batch: Scored, learned: Statistics) -> np.ndarray:
        return self.strays(batch, learned)[0]

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        return "A good part of this repeats itself, or seems to be on another subject."
