"""How a kind of task is shown and marked, unless its own layout says otherwise."""

from collections.abc import Mapping
from typing import Any

from grader.review.choices import Choice, choice_at, level_choices
from grader.review.documents import Document
from predictions.judgement import Judgement
from predictions.rubric import Criterion, Rubric

# An item's answers, by field name.
Answers = Mapping[str, Document]


class Layout:
    template = "review/work/answers.html"
    verb = "Mark"
    # Whether $...$ is a formula. Elsewhere it is more often money or a shell variable.
    dollars = False

    def answers(self, rubric: Rubric, work: Mapping[str, str], judgement: Judgement | None = None) -> Answers:
        said = judgement.quotes if judgement else {}
        quotes = {place: said[name] for place, name in enumerate(rubric.names) if name in said}
        return {
            field: Document(work.get(field, ""), quotes, dollars=self.dollars)
            for field in rubric.task_kind.answer_fields
        }

    def headings(self, rubric: Rubric, *, blind: bool) -> list[str]:
        fields = rubric.task_kind.answer_fields
        return [field.replace("_", " ").capitalize() if len(fields) > 1 else "" for field in fields]

    def choices(self, rubric: Rubric, criterion: Criterion, answers: Answers, *, blind: bool) -> list[Choice]:
        """With none, the score is typed."""
        return level_choices(criterion)

    def suggested(self, choices: list[Choice], summary: Mapping[str, Any], said: list[float]) -> Choice:
        """From the criterion's summary and the judge's own scores for it."""
        return choice_at(choices, summary["level"])
