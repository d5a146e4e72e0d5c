"""Storing what a person entered on a card, with a true record of what they could see."""

from dataclasses import dataclass, replace

from django.db import transaction

from grader.projects.marks import GradeChanged, MarkError, checked_scores, save_mark, undo_mark
from grader.projects.models import Item, Mark
from grader.review.feedback import in_order
from grader.review.models import Feedback, ShownSuggestion, Turn
from grader.review.piles import Pile
from grader.review.sightings import seen_by
from grader.review.tickets import Ticket, sides_swapped, words_digest
from grader.review.turns import end_turn, reopen_turn


@dataclass(frozen=True)
class Entry:
    """`scores` are as the page showed them, so for its own order of sides."""

    token: str
    scores: dict[str, float]
    comment: str = ""
    both_bad: bool = False
    feedback: str = ""
    feedback_fits: bool = False


class Conflict(MarkError):
    """Someone else got there first. Saving again with one of the tickets settles it."""

    def __init__(self, message: str, *, overrule: Ticket, defer: Ticket) -> None:
        super().__init__(message)
        self.overrule, self.defer = overrule, defer


@transaction.atomic
def save_entry(pile: Pile, ticket: Ticket, entry: Entry) -> None:
    """Safe to repeat: an entry whose token is stored changes nothing."""
    project, rubric = pile.project, pile.project.rubric
    item = (
        project.items.select_for_update()
        .only("project", "grade", "grade_total", "digest", "state")
        .filter(pk=ticket.item_id)
        .first()
    )
    if item is None:
        raise MarkError("It has been deleted.")
    if item.marks.filter(token=entry.token).exists():
        return
    if item.state not in pile.states:
        raise MarkError("It has been held or left out since you opened it.")
    if item.digest != ticket.work_digest:
        raise MarkError("Its text was replaced after you opened it.")
    if rubric.fingerprint != ticket.rubric:
        raise MarkError("The rubric changed after you opened it.")
    scores = checked_scores(rubric, entry.scores)
    if rubric.total(scores) is None:
        raise MarkError("Every counted criterion needs a score.")
    if pile.blind and rubric.task_kind.mirrored and sides_swapped(item.pk, pile.user):
        scores = {name: 0 - score for name, score in scores.items()}
    _save_scores(pile, ticket, item, replace(entry, scores=scores))
    if ticket.feedback_shown is not None:
        _save_feedback(pile, ticket, item, replace(entry, scores=scores))
    end_turn(pile, item.pk, Turn.State.DONE)


@transaction.atomic
def undo_entry(pile: Pile, ticket: Ticket, token: str) -> None:
    if mark := pile.project.marks.filter(item=ticket.item_id, author=pile.user, token=token).first():
        undo_mark(pile.project, mark)
    reopen_turn(pile, ticket.item_id)


def _save_scores(pile: Pile, ticket: Ticket, item: Item, entry: Entry) -> None:
    blind = not (seen_by(pile.user, [item.pk]) or _began_from_other_scores(pile, ticket, item))
    mark = Mark(
        item=item,
        author=pile.user,
        scores=entry.scores,
        comment=entry.comment,
        both_bad=entry.both_bad,
        token=entry.token,
        chosen=ticket.chosen,
        blind=blind,
        accepted=all(ticket.suggestion.get(name) == score for name, score in entry.scores.items()),
        second_opinion=ticket.second_opinion,
    )
    grade = item.grade if item.grade_id == ticket.grade_id and not pile.blind else None
    if grade and (grade.scores, grade.work_digest) == (mark.scores, item.digest):
        if (grade.comment.split(), grade.both_bad) == (mark.comment.split(), mark.both_bad):
            return
        # Only the note is new, so the scores keep the story of how they came about.
        if (grade.author_id, grade.rater) == (pile.user.pk, ""):
            mark.chosen, mark.blind, mark.accepted = grade.chosen, grade.blind, grade.accepted
        else:
            mark.accepted = True
    try:
        save_mark(pile.project, mark, seen_grade_id=ticket.grade_id)
    except GradeChanged as changed:
        raise Conflict(
            str(changed) + ("" if pile.blind else f" {_their_scores(pile, changed.theirs)}"),
            overrule=replace(ticket, grade_id=changed.theirs.pk),
            defer=replace(ticket, second_opinion=True, feedback_shown=None),
        ) from None
    if ticket.suggestion:
        ShownSuggestion.objects.create(mark=mark, scores=ticket.suggestion)


def _began_from_other_scores(pile: Pile, ticket: Ticket, item: Item) -> bool:
    """Even a blind page opens with a part-finished grade, which may be a suggestion or someone else's."""
    if pile.keeps_grades or pile.project.rubric.task_kind.mirrored or item.is_approved:
        return False
    shown = item.grade if item.grade_id == ticket.grade_id else None
    return shown is not None and (not shown.blind or shown.author_id not in (None, pile.user.pk))


def _their_scores(pile: Pile, theirs: Mark) -> str:
    rubric = pile.project.rubric
    given = (
        f"{c.name}: {c.label(theirs.scores[c.name])}" for c in rubric.criteria if c.name in theirs.scores
    )
    return f"They gave {', '.join(given)}."


def _save_feedback(pile: Pile, ticket: Ticket, item: Item, entry: Entry) -> None:
    stored = Feedback.objects.filter(item=item).first()
    edited = words_digest(entry.feedback) != ticket.feedback_shown
    now = words_digest(stored.text) if stored else ""
    if stored and stored.author and stored.author != pile.user and now != ticket.feedback_stored:
        if not edited:
            return
        raise Conflict(
            f"{stored.author.username} rewrote the feedback in the meantime.",
            overrule=replace(ticket, feedback_stored=now),
            defer=replace(ticket, feedback_shown=None),
        )
    if not (stored or edited or entry.feedback):
        return
    vouched = edited or entry.feedback_fits
    Feedback(
        item=item,
        text=entry.feedback,
        written_for=in_order(pile.project.rubric, entry.scores) if vouched else ticket.feedback_for,
        work_digest=item.digest,
        author=pile.user if edited else stored.author if stored else None,
    ).save()
