"""One criterion of one item, ready to be shown: its choices, the suggestion and the judge's reason."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from grader.formatting import points
from grader.review.choices import Choice, choice_at, share_out
from grader.review.documents import Document
from grader.review.layouts import layout_of
from grader.review.layouts.base import Answers
from predictions.judgement import Judgement
from predictions.rubric import Criterion, Rubric
from predictions.scales import bar_values


@dataclass
class Question:
    place: int
    criterion: Criterion
    choices: list[Choice]
    summary: Mapping[str, Any] = field(default_factory=dict)
    suggestion: float | None = None
    # What the page opens with: the grade if there is one, or else the suggestion.
    score: float | None = None
    reason: str = ""
    quote: str = ""

    @property
    def in_work(self) -> bool:
        """The choices are parts of the work, and are chosen there."""
        return any(choice.passage for choice in self.choices)

    @property
    def is_described(self) -> bool:
        return any(choice.description for choice in self.choices)

    @property
    def tallest(self) -> float:
        return max((choice.chance or 0 for choice in self.choices), default=0)

    def label(self, score: float) -> str:
        choice = choice_at(self.choices, score) if self.choices else None
        if choice and choice.value != score and not self.in_work:
            return points(score, 4)
        return choice.label if choice else self.criterion.label(score)

    def fill(self, score: float | None) -> None:
        self.score = score
        if self.choices and score is not None:
            choice = choice_at(self.choices, score)
            # An imported score may lie between two choices, and must survive being looked at.
            choice.value, choice.checked = score, True


def questions_for(
    rubric: Rubric,
    answers: Answers,
    summary: Mapping[str, Any] | None = None,
    judgement: Judgement | None = None,
    *,
    blind: bool = False,
) -> list[Question]:
    questions = bare_questions(rubric, answers, summary, judgement, blind=blind)
    for question in questions:
        name = question.criterion.name
        if summary and question.choices:
            share_out(question.choices, bar_values(rubric, name), question.summary["bars"])
        if judgement:
            question.reason = Document(
                judgement.reasons.get(name, ""), dollars=layout_of(rubric).dollars
            ).html()
            if any(question.place in answer.quoted for answer in answers.values()):
                question.quote = judgement.quotes[name]
    return questions


def bare_questions(
    rubric: Rubric,
    answers: Answers,
    summary: Mapping[str, Any] | None,
    judgement: Judgement | None,
    *,
    blind: bool = False,
) -> list[Question]:
    """The choices and the suggestion, without the bars and reasons that only a page needs."""
    layout, questions = layout_of(rubric), []
    for place, criterion in enumerate(rubric.criteria):
        question = Question(place, criterion, layout.choices(rubric, criterion, answers, blind=blind))
        if summary:
            said = judgement.scores[criterion.name] if judgement else []
            _suggest(rubric, question, summary["criteria"][criterion.name], said)
        questions.append(question)
    return questions


def suggestion_of(questions: list[Question]) -> dict[str, float]:
    return {q.criterion.name: q.suggestion for q in questions if q.suggestion is not None}


def _suggest(rubric: Rubric, question: Question, summary: Mapping[str, Any], said: list[float]) -> None:
    question.summary = summary
    if question.choices:
        choice = layout_of(rubric).suggested(question.choices, summary, said)
        choice.suggested, question.suggestion = True, choice.value
    else:
        question.suggestion = question.criterion.nearest(round(summary["level"], 2))
