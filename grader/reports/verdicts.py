"""A comparison's verdict, as the page, the API and `grader compare` give it."""

from typing import Any

from django.db.models import F

from grader.intake.comparison import last_join
from grader.projects.models import Item, Project
from grader.reports.storing import fresh_report
from grader.review.audits import awaiting
from grader.runs.results import fit_for_rubric, predictions_of

REGRESSIONS = 10


def verdict_of(project: Project) -> dict[str, Any]:
    """Plain JSON values. `verdict` is "a", "b", "undecided", or None until an audit is finished."""
    regressions = [
        {"id": item.key, "score": score, "marked": item.is_approved}
        for item, score in worst_regressions(project)
    ]
    names = {"a": project.name_a, "b": project.name_b}
    return fresh_report(project, "verdict") | {
        "systems": names,
        "left_out": last_join(project)["left_out"],
        "regressions": regressions,
    }


def worst_regressions(project: Project) -> list[tuple[Item, float]]:
    """Where A beats B by most: by a person's mark where there is one. An audit's open pairs stay unseen."""
    fit, hidden = fit_for_rubric(project), awaiting(project).values("pk")
    marked = project.items.filter(grade_total__gt=0).annotate(item=F("pk"), score=F("grade_total"))
    marked = marked.filter(state=Item.State.READY).exclude(pk__in=hidden)
    predicted = predictions_of(fit).filter(score__gt=0, item__grade_total=None, item__state=Item.State.READY)
    found = [
        (pk, score or 0.0)
        for rows in (marked, predicted.exclude(item__in=hidden))
        for pk, score in rows.order_by("-score", "-item").values_list("item", "score")[:REGRESSIONS]
    ]
    worst = sorted(found, key=lambda row: -row[1])[:REGRESSIONS]
    items = Item.objects.in_bulk([pk for pk, _ in worst])
    return [(items[pk], score) for pk, score in worst if pk in items]
