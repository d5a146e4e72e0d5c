"""Nothing was written."""

from predictions.flags.base import Flag, Summary
from predictions.rubric import Rubric


class Empty(Flag):
    name = "empty"
    label = "Empty"
    urgency = 1.0

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        if rubric.task_kind.mirrored:
            return "An answer is empty, so there is nothing to compare."
        return "There is no writing here to score. Check that the right file was handed in."
