"""Two answers side by side. The choices run as the answers do: the first is better on the left."""

from grader.review.choices import Choice, level_choices
from grader.review.layouts.base import Answers, Layout
from predictions.rubric import Criterion, Rubric

SHARES = (1, 0.5, 0, -0.5, -1)
STRENGTHS = {1: ["better"], 2: ["better", "much better"], 3: ["a little better", "better", "much better"]}


class PairLayout(Layout):
    verb = "Label"

    def headings(self, rubric: Rubric, *, blind: bool) -> list[str]:
        return ["Left", "Right"] if blind else ["Answer A", "Answer B"]

    def choices(self, rubric: Rubric, criterion: Criterion, answers: Answers, *, blind: bool) -> list[Choice]:
        values = [choice.value for choice in reversed(level_choices(criterion))]
        values = values or [criterion.nearest(share * criterion.max) for share in SHARES]
        sizes = sorted({abs(value) for value in values if value})
        words = STRENGTHS.get(len(sizes)) or [f"+{size:g}" for size in sizes]
        first, second = ("Left", "Right") if blind else ("A", "B")

        def label(value: float) -> str:
            # A level's own name may speak of A or B, which a blind page has perhaps swapped.
            if criterion.levels and not blind:
                return criterion.label(value)
            return f"{first if value > 0 else second} {words[sizes.index(abs(value))]}" if value else "Equal"

        return [Choice(value, label(value), str(place)) for place, value in enumerate(values, start=1)]
