"""A solution whose steps are the choices. A step scores the share of the text before its middle."""

from collections.abc import Mapping
from typing import Any

from grader.review.choices import Choice, choice_at
from grader.review.layouts.base import Answers, Layout
from predictions.rubric import Criterion, Rubric


class FirstErrorLayout(Layout):
    template = "review/work/steps.html"
    dollars = True

    def choices(self, rubric: Rubric, criterion: Criterion, answers: Answers, *, blind: bool) -> list[Choice]:
        if criterion.name != rubric.names[0]:
            return super().choices(rubric, criterion, answers, blind=blind)
        solution = answers["text"]
        scale = (criterion.max - criterion.min) / max(len(solution.text), 1)
        # The top of the scale means no error, so the last step must not be rounded up to it.
        highest = criterion.values[-2] if criterion.values else criterion.max
        steps = [
            Choice(
                value=min(criterion.nearest(round(criterion.min + scale * (start + end) / 2, 4)), highest),
                label=f"Step {number}",
                key=str(number),
                passage=solution.html((start, end)),
                floor=criterion.min + scale * start,
            )
            for number, (start, end) in enumerate(solution.steps(), start=1)
        ]
        return [*steps, Choice(criterion.max, "No error", "n")]

    def suggested(self, choices: list[Choice], summary: Mapping[str, Any], said: list[float]) -> Choice:
        """An average of two places is seldom the wrong step, so a plausible quoted statement wins."""
        if len(said) > 1 and summary["low"] <= said[-1] <= summary["high"]:
            return choice_at(choices, said[-1])
        return super().suggested(choices, summary, said)
