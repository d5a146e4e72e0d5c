"""Drawing the random samples that people mark blind."""

import hashlib
import json
import random
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from grader.batches import pages
from grader.projects.marks import teaching_marks, usable_scores
from grader.projects.models import Audit, Item, Mark, Project
from grader.review.audits import audit_marks, awaiting
from grader.review.models import Sighting
from grader.runs.results import current_fit, predictions_of
from predictions.kinds import Work
from predictions.verdict import FEWEST_MARKS, error_rate

MOST_AUDITED = 5000


class AuditError(ValueError):
    """The audit cannot be drawn or read; the message says why."""


def marks_in(project: Project, audits: Sequence[Audit]) -> dict[int, Mark]:
    """By item. The first mark stands, since a correction is made with the prediction in view."""
    drawn = Audit.drawn(audit__in=audits)
    marks = audit_marks(project).filter(item__in=drawn, item__state=Item.State.READY).order_by("-pk")
    rubric = project.rubric
    return {
        mark.item_id: mark for mark in marks if rubric.total(usable_scores(rubric, mark.scores)) is not None
    }


def unfinished(project: Project, audits: Sequence[Audit]) -> tuple[Audit, int] | None:
    """The first of these with items still to mark, and how many."""
    counted = ((audit, awaiting(project, audit).count()) for audit in audits)
    return next(((audit, left) for audit, left in counted if left), None)


def trust_audits(project: Project) -> list[Audit]:
    return list(project.audits.filter(purpose=Audit.Purpose.TRUST).order_by("pk"))


def draw_trust_audit(project: Project, size: int) -> Audit:
    """From the items that carry no flag, that nobody has judged, and that can still be marked blind."""
    unflagged = predictions_of(current_fit(project)).filter(flags="").exclude(score=None)
    unseen = unflagged.filter(item__state=Item.State.READY).exclude(
        item__in=teaching_marks(project).values("item")
    )
    unseen = unseen.exclude(item__in=Sighting.objects.values("item"))
    candidates = list(unseen.exclude(item__audits__project=project).values_list("item", flat=True))
    if not candidates:
        raise AuditError("There is nothing to check: every scored item is flagged, marked or already opened.")
    _check_size(size, 1)
    with transaction.atomic():
        project.lock()
        if unfinished(project, trust_audits(project)):
            raise AuditError("Finish the spot check that is open before drawing another.")
        drawn = random.SystemRandom().sample(candidates, min(size, len(candidates)))
        return _create(project, Audit.Purpose.TRUST, drawn, {})


def verdict_audits(project: Project) -> list[Audit]:
    """The audit that the verdict rests on, followed by its extensions."""
    return list(project.audits.filter(purpose=Audit.Purpose.VERDICT).order_by("pk"))


def is_outgrown(audit: Audit, frame: Sequence[int]) -> bool:
    """Pairs have come since the draw, so the sample no longer stands for them all."""
    return len(frame) > audit.plan["pairs"] or max(frame, default=0) > audit.plan["last_item"]


def is_identical(work: Work) -> bool:
    return work.get("answer_a", "").strip() == work.get("answer_b", "").strip()


def ticket(item: Item) -> str:
    """A pair's place in the draw. It ignores which answer is A, and drawing again gives the same."""
    answers = sorted(item.work.get(side, "") for side in ("answer_a", "answer_b"))
    return hashlib.sha256(json.dumps([item.key, *answers]).encode()).hexdigest()


def draw_order(project: Project) -> list[int]:
    """Identical answers are a known tie and not worth anyone's time, unless there are no others."""
    ready = project.items.filter(state=Item.State.READY).only("project", "key", "work")
    pairs = sorted(
        (is_identical(item.work), ticket(item), item.pk) for batch in pages(ready) for item in batch
    )
    return [pk for identical, _, pk in pairs if identical == pairs[0][0]]


def draw_verdict_audit(project: Project, size: int) -> Audit:
    """Draws `size` pairs: the first audit, or an extension of a finished one."""
    if not project.rubric.task_kind.mirrored:
        raise AuditError("Only a comparison of two systems has a verdict.")
    order = draw_order(project)
    with transaction.atomic():
        project.lock()
        earlier = verdict_audits(project)
        if earlier and is_outgrown(earlier[0], order):
            # Its marks stay, and count again wherever the new draw meets them.
            project.audits.filter(purpose=Audit.Purpose.VERDICT).delete()
            earlier = []
        if open_audit := unfinished(project, earlier):
            raise AuditError(f"The audit has {open_audit[1]} pairs still to label. Finish it first.")
        taken = set(Item.objects.filter(audits__in=earlier).values_list("pk", flat=True))
        left = [pk for pk in order if pk not in taken]
        if not left:
            raise AuditError("Every pair is in the audit already." if order else "There are no pairs yet.")
        _check_size(size, min(FEWEST_MARKS, len(left)))
        plan = {
            "extension": len(earlier),
            "error_rate": error_rate(len(earlier)),
            "size": min(size, len(left)),
            "pairs": len(order),
            "last_item": max(order),
        }
        return _create(project, Audit.Purpose.VERDICT, left[:size], plan)


def _check_size(size: int, least: int) -> None:
    if not least <= size <= MOST_AUDITED:
        raise AuditError(f"Draw between {least} and {MOST_AUDITED:,} at a time.")


def _create(project: Project, purpose: str, item_ids: Sequence[int], plan: dict[str, Any]) -> Audit:
    audit = project.audits.create(purpose=purpose, plan=plan)
    audit.items.set(item_ids)
    return audit
