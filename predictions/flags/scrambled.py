"""Words in no meaningful order."""

from predictions.flags.base import Flag, Summary
from predictions.rubric import Rubric


class Scrambled(Flag):
    name = "scrambled"
    label = "Words out of order"
    urgency = 1.0

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        return "The words seem to be in no order. They may be a list, or the file may have been read badly."
