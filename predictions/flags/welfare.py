"""The judge saw something that may concern the writer's safety."""

from predictions.flags.base import Flag, Summary
from predictions.rubric import Rubric


class Welfare(Flag):
    name = "welfare"
    label = "Possible welfare concern"
    urgency = 2.0

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        return "The judge noticed something that may concern the writer's welfare. Please read it yourself."
