"""A line that tells the grader what to do."""

from predictions.flags.base import Flag, Summary
from predictions.rubric import Rubric


class AddressedToGrader(Flag):
    name = "addressed-to-grader"
    label = "Speaks to the grader"
    urgency = 1.0

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        return "A line here seems to ask the grader for a score, and may have swayed the judge."
