"""One item's page: the work, its distribution, the judge's reasons and every mark."""

from typing import Any

import numpy as np
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from grader.accounts.access import signed_in
from grader.projects.access import project_view
from grader.projects.marks import undo_mark, usable_scores
from grader.projects.models import Item, Project, Role
from grader.queries import row_ids
from grader.review.audits import awaiting
from grader.review.cards import Card, card_for
from grader.review.feedback import feedback_for
from grader.review.figures import distribution_figure
from grader.review.history import Record, records_of
from grader.review.piles import Picked
from grader.review.sightings import note_sightings
from grader.runs import rollouts
from grader.runs.distributions import full_predictions


@project_view(Role.VIEWER)
def item(request: HttpRequest, project: Project, item_id: int) -> HttpResponse:
    item = get_object_or_404(project.items, pk=item_id)
    if awaiting(project).filter(pk=item.pk).exists():
        return _in_audit(request, item)
    card = card_for(Picked(project, signed_in(request)), item)
    records = records_of(item, card.questions)
    if any(record.mark.author_id != card.pile.user.pk for record in records):
        note_sightings(card.pile.user, [item.pk])
    context = {
        "card": card,
        "item": item,
        "records": records,
        "feedback": feedback_for(project, [item]).get(item.pk),
        "figure": _figure(project, card, records),
        "readonly": True,
    }
    return render(request, "review/item.html", context)


@project_view(Role.VIEWER)
def replies(request: HttpRequest, project: Project, item_id: int) -> HttpResponse:
    item = get_object_or_404(project.items, pk=item_id)
    if awaiting(project).filter(pk=item.pk).exists():
        return _in_audit(request, item)
    calls = rollouts.raw_replies(project, item.pk)
    if calls:
        note_sightings(signed_in(request), [item.pk])
    return render(request, "review/replies.html", {"item": item, "calls": calls})


@require_POST
@project_view(Role.REVIEWER)
def undo(request: HttpRequest, project: Project, item_id: int) -> HttpResponse:
    """Only one's own mark. Someone else's is overruled by a new one, which the history shows."""
    marks = project.marks.filter(item=item_id, author=signed_in(request))
    undo_mark(project, get_object_or_404(marks, pk__in=row_ids(request.POST.get("mark", ""))))
    messages.success(request, "The mark is undone. It stays in the history.")
    return redirect("review:item", project.pk, item_id)


def _in_audit(request: HttpRequest, item: Item) -> HttpResponse:
    return render(
        request, "review/item_in_audit.html", {"item": item, "audit": item.audits.order_by("pk").first()}
    )


def _figure(project: Project, card: Card, records: list[Record]) -> dict[str, Any] | None:
    if not (card.fit and card.outlook.summary):
        return None
    rubric = project.rubric
    stored = card.fit.predictions.values_list("rollout_bytes", flat=True).get(item=card.item)
    table = np.frombuffer(stored, np.float32).reshape(len(rubric.criteria), -1)
    readings = [
        {
            name: round(float(score), 4)
            for name, score in zip(rubric.names, column, strict=True)
            if not np.isnan(score)
        }
        for column in table.T
    ]
    marks = [r.mark for r in records if r.mark.current and r.mark.work_digest == card.item.digest]
    totals = [(mark.marker, rubric.total(usable_scores(rubric, mark.scores))) for mark in marks]
    return distribution_figure(
        rubric,
        full_predictions(card.fit, [card.item]).total,
        card.outlook.summary,
        rollouts=[total for scores in readings if (total := rubric.total(scores)) is not None],
        marks=[(name, total) for name, total in totals if total is not None],
    )
