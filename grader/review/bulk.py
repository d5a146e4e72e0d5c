"""Approving many confident suggestions at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction
from django.db.models import F, QuerySet

from grader.accounts.models import User
from grader.projects.marks import add_marks
from grader.projects.models import Item, Mark, Project
from grader.review.cards import reading_behind
from grader.review.feedback import judges_draft
from grader.review.layouts import layout_of
from grader.review.models import Feedback
from grader.review.questions import Question, bare_questions, suggestion_of
from grader.review.queue import Backlog
from grader.review.tickets import words_digest
from grader.runs import rollouts
from grader.runs.models import NEEDS_A_PERSON, Prediction, StoredFit
from grader.runs.results import current_fit, is_stale, predictions_of
from predictions.judgement import Judgement

TOKEN_PREFIX = "bulk-"
APPROVE_JOB, UNDO_JOB = "review.approve_all", "review.undo_all"


@dataclass(frozen=True)
class Approval:
    prediction: Prediction
    questions: list[Question]
    judgements: Sequence[Judgement]

    @property
    def item(self) -> Item:
        return self.prediction.item

    @cached_property
    def scores(self) -> dict[str, float]:
        return suggestion_of(self.questions)

    @property
    def labels(self) -> list[str]:
        return [question.label(self.scores[question.criterion.name]) for question in self.questions]

    @property
    def seal(self) -> str:
        """Changes with the text or the suggestion, so that nothing is approved but what was listed."""
        return f"{self.item.pk}:{words_digest(f'{self.item.digest} {self.scores}')}"


def obstacle(project: Project, fit: StoredFit | None) -> str:
    if fit is None:
        return "Nothing has been scored yet."
    if is_stale(project, fit):
        return "The rubric has changed since these items were scored, so they must be scored again first."
    if not fit.report.get("calibrated"):
        return "These are drafts that have not been checked against your marks. Mark some items first."
    return ""


def confident(backlog: Backlog) -> QuerySet[Prediction]:
    """Never an item that is flagged, failed, out of date, part-marked, in an audit or in someone's hands."""
    if obstacle(backlog.project, backlog.fit):
        return predictions_of(None)
    unflagged = predictions_of(backlog.fit).filter(~NEEDS_A_PERSON, score__isnull=False, unjudged=False)
    return (
        # SQLite tries the conditions in order, and these are the quick ones.
        (unflagged & backlog.free)
        .filter(item__grade=None)
        # Given a plain equality, PostgreSQL expects one match, and reads and sorts every row to find it.
        .filter(work_digest__gte=F("item__digest"), work_digest__lte=F("item__digest"))
        .order_by("priority", "item_id")
    )


def approvals(project: Project, fit: StoredFit | None, item_ids: list[int]) -> list[Approval]:
    predictions = predictions_of(fit).filter(item__in=item_ids).select_related("item")
    predictions = predictions.defer("item__identity", "item__extra", "item__recorded", "item__redacted")
    rows = sorted(
        (row for row in predictions if row.work_digest == row.item.digest), key=lambda row: row.priority
    )
    judged = rollouts.judgements(project, [row.item_id for row in rows])
    rubric, found = project.rubric, []
    for row in rows:
        judgements = judged.get(row.item_id, [])
        answers, summary = layout_of(rubric).answers(rubric, row.item.work), row.summary
        questions = bare_questions(rubric, answers, summary, reading_behind(rubric, summary, judgements))
        found.append(Approval(row, questions, judgements))
    return found


def approve(project: Project, user: User, seals: Mapping[int, str | None], token: str) -> int:
    """Approves those of the items that are still confident and, where a seal is given, still match it."""
    fit = current_fit(project)
    # In any other order, SQLite would go through all of the fit's predictions.
    listed = confident(Backlog(project, user, fit)).filter(item__in=list(seals)).order_by("item_id")
    still = listed.values_list("item", flat=True)
    ready = [
        each for each in approvals(project, fit, list(still)) if seals[each.item.pk] in (None, each.seal)
    ]
    with transaction.atomic():
        locked = project.items.select_for_update().filter(pk__in=list(seals), grade=None).order_by("pk")
        digests = dict(locked.values_list("pk", "digest"))
        # Asked apart: in one query, PostgreSQL would go through all the earlier batches' marks for each item.
        undone = set(Mark.objects.filter(item__in=list(digests), token=token).values_list("item", flat=True))
        ready = [e for e in ready if digests.get(e.item.pk) == e.item.digest and e.item.pk not in undone]
        provenance = {"chosen": Mark.Chosen.PICKED, "blind": False, "accepted": True, "token": token}
        add_marks(
            project,
            [Mark(item_id=e.item.pk, author_id=user.pk, scores=e.scores, **provenance) for e in ready],
        )
        # Kept now, because another run would give the student other words.
        drafts = (judges_draft(project.rubric, e.item, e.judgements, e.scores, suggested=True) for e in ready)
        Feedback.objects.bulk_create(filter(None, drafts), ignore_conflicts=True)
    return len(ready)


def approved_with(project: Project, user: User, token: str) -> QuerySet[Mark]:
    return project.marks.filter(author=user, token=token, undone_at=None)
