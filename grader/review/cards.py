"""One item as a person sees it: the work beside its criteria."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.projects.marks import usable_scores
from grader.projects.models import Item, Mark
from grader.review.documents import Document
from grader.review.feedback import in_order, judges_draft, nearest_judgement
from grader.review.layouts import Layout, layout_of
from grader.review.layouts.base import Answers
from grader.review.models import Feedback
from grader.review.outlook import Outlook, outlook_of
from grader.review.piles import Pile
from grader.review.questions import Question, questions_for, suggestion_of
from grader.review.sightings import note_sightings
from grader.review.tickets import Ticket, sides_swapped, words_digest
from grader.runs import rollouts
from grader.runs.models import StoredFit
from grader.runs.results import current_fit, predictions_of
from predictions.judgement import Judgement
from predictions.kinds import Work
from predictions.rubric import Rubric

BACKGROUND = {"question": "Question", "reference": "Reference answer", "context": "Context"}


@dataclass
class Card:
    pile: Pile
    item: Item
    work: Work
    answers: Answers
    questions: list[Question]
    # The grade that the page shows, which on a blind page is at most a part-finished one.
    grade: Mark | None = None
    fit: StoredFit | None = None
    outlook: Outlook = field(default_factory=Outlook)
    judgements: Sequence[Judgement] = ()
    feedback: Feedback | None = None
    stored_feedback: str = ""

    @property
    def layout(self) -> Layout:
        return layout_of(self.pile.project.rubric)

    @property
    def background(self) -> list[tuple[str, str, str]]:
        return [
            (name, heading, Document(self.work[name], dollars=self.layout.dollars).html())
            for name, heading in BACKGROUND.items()
            if self.work.get(name)
        ]

    @property
    def sides(self) -> list[tuple[str, Document]]:
        headings = self.layout.headings(self.pile.project.rubric, blind=self.pile.blind)
        return list(zip(headings, self.answers.values(), strict=True))

    @property
    def suggested_total(self) -> float | None:
        """What approving gives."""
        return self.pile.project.rubric.total(suggestion_of(self.questions))

    @property
    def estimate(self) -> float | None:
        """The total that the plot and the results file give, where it reads differently."""
        if not self.outlook.summary or self.suggested_total is None:
            return None
        estimate = round(self.outlook.summary["score"], 1)
        return None if estimate == round(self.suggested_total, 1) else estimate

    @property
    def concern_judgement(self) -> Judgement | None:
        return next((judgement for judgement in self.judgements if judgement.concern), None)

    @property
    def text_was_replaced(self) -> bool:
        return self.grade is not None and self.grade.work_digest != self.item.digest

    @property
    def feedback_for(self) -> list[float | None]:
        """Empty when it was written for another text, and so fits no scores."""
        current = self.feedback and self.feedback.work_digest == self.item.digest
        return self.feedback.written_for if self.feedback and current else []

    @property
    def ticket(self) -> str:
        pile, item = self.pile, self.item
        return Ticket(
            item_id=item.pk,
            pile=pile.name,
            chosen=pile.chosen(item),
            work_digest=item.digest,
            rubric=pile.project.rubric.fingerprint,
            grade_id=item.grade_id,
            second_opinion=pile.keeps_grades and item.is_approved,
            suggestion=suggestion_of(self.questions),
            feedback_shown=words_digest(self.feedback.text) if self.feedback else None,
            feedback_stored=self.stored_feedback,
            feedback_for=self.feedback_for,
        ).signed(pile.project, pile.user)


def card_for(pile: Pile, item: Item) -> Card:
    """A card that shows a prediction, or someone else's grade, is remembered as seen."""
    card = _blind_card(pile, item) if pile.blind else _open_card(pile, item)
    scores = usable_scores(pile.project.rubric, card.grade.scores) if card.grade else {}
    for question in card.questions:
        question.fill(scores.get(question.criterion.name, question.suggestion))
    if pile.project.rubric.task_kind.has_author and not (pile.keeps_grades and item.is_approved):
        _add_feedback(card)
    theirs = card.grade and card.grade.author_id != pile.user.pk
    if not pile.blind and (card.outlook.summary or card.judgements or theirs):
        note_sightings(pile.user, [item.pk])
    return card


def reading_behind(
    rubric: Rubric, summary: dict[str, Any], judgements: Sequence[Judgement]
) -> Judgement | None:
    """The reasons shown are those of the judge's reading that comes nearest to the suggestion."""
    levels = {name: part["level"] for name, part in summary.get("criteria", {}).items()}
    return nearest_judgement(rubric, judgements, levels)


def _blind_card(pile: Pile, item: Item) -> Card:
    """Students head their work with their names, so it is shown as a model sees it."""
    rubric = pile.project.rubric
    swapped = rubric.task_kind.mirrored and sides_swapped(item.pk, pile.user)
    work = rubric.task_kind.shown(item.model_work, rollout=int(swapped))
    answers = layout_of(rubric).answers(rubric, work)
    card = Card(pile, item, work, answers, questions_for(rubric, answers, blind=True))
    if not (pile.keeps_grades or rubric.task_kind.mirrored):
        card.grade = item.grade
    return card


def _open_card(pile: Pile, item: Item) -> Card:
    project, fit = pile.project, current_fit(pile.project)
    outlook = outlook_of(project, fit, item, predictions_of(fit).filter(item=item).first())
    judgements = rollouts.judgements(project, [item.pk]).get(item.pk, [])
    judgement = reading_behind(project.rubric, outlook.summary, judgements)
    answers = layout_of(project.rubric).answers(project.rubric, item.work, judgement)
    questions = questions_for(project.rubric, answers, outlook.summary, judgement)
    return Card(pile, item, item.work, answers, questions, item.grade, fit, outlook, judgements)


def _add_feedback(card: Card) -> None:
    rubric, item = card.pile.project.rubric, card.item
    scores = {q.criterion.name: q.score for q in card.questions if q.score is not None}
    stored = Feedback.objects.filter(item=item).first()
    card.stored_feedback = words_digest(stored.text) if stored else ""
    if stored and stored.author_id is None and stored.work_digest != item.digest:
        stored = None
    if card.pile.blind and stored and stored.author_id != card.pile.user.pk:
        return
    suggested = card.grade is None or card.grade.accepted
    card.feedback = (
        stored
        or judges_draft(rubric, item, card.judgements, scores, suggested=suggested)
        or Feedback(item=item, written_for=in_order(rubric, scores), work_digest=item.digest)
    )
