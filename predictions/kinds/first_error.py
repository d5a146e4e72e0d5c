"""A worked solution, scored by the share of it that comes before the first error."""

from dataclasses import replace
from typing import TYPE_CHECKING

from predictions.judgement import Judgement
from predictions.kinds.base import Kind, Work

if TYPE_CHECKING:
    from predictions.rubric import Rubric


class FirstError(Kind):
    """The rubric's first criterion is the error's position, and its maximum means no error.

    Any other criteria, such as credit for following through, are scored in the ordinary way.
    """

    name = "first-error"
    label = "Find the first error"
    instruction = (
        "Check the solution in the text section step by step, and find the first statement that is wrong. "
        "For the first criterion, quote that statement, and score how far through the solution it lies by "
        "length: the lowest score is the very start and the highest is the very end. If nothing is wrong, "
        "leave that quote empty and give the highest score. Score any other criterion as the rubric says."
    )
    quote_hint = "the statement in question, copied exactly from the solution"

    def named_scores(self, rubric: Rubric) -> dict[str, float]:
        return {"no error": rubric.criteria[0].max}

    def interpret(self, rubric: Rubric, work: Work, rollout: int, said: Judgement) -> Judgement:
        position = rubric.criteria[0]
        [fraction] = said.scores[position.name]
        if quote := said.quotes.get(position.name):
            middle = (work["text"].index(quote) + len(quote) / 2) / len(work["text"])
            located = round(position.min + middle * (position.max - position.min), 4)
        elif fraction == position.max:
            located = fraction
        else:
            return said
        return replace(said, scores={**said.scores, position.name: [fraction, located]})
