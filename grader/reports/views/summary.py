from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from grader.formatting import points
from grader.projects.access import project_view
from grader.projects.models import Project, Role
from grader.reports.views.common import render_report, report_context

MOST_LABELS = 13


@project_view(Role.VIEWER)
@require_safe
def summary(request: HttpRequest, project: Project) -> HttpResponse:
    context = report_context(project, "summary")
    report = context["report"]
    if report and report["total"]:
        context["total_bars"] = _bars(report["total"])
        context["strongest"] = report["criteria"][-1]["share"]
        context["criteria"] = [criterion | {"bars": _bars(criterion)} for criterion in report["criteria"]]
    return render_report(request, "reports/summary.html", context)


def _bars(spread: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Heights are percentages of the tallest bar. Drawn as SVG, which prints at any width."""
    labels = spread["labels"] or [points(value, 1) for value in spread["values"]]
    columns = list(zip(labels, spread["approved"], spread["drafts"], strict=True))
    tallest = max(approved + drafts for _, approved, drafts in columns)
    return [
        {
            "label": label,
            "is_labelled": len(columns) <= MOST_LABELS or place % 2 == 0,
            "approved": approved,
            "drafts": drafts,
            "top": f"{100 - 100 * (approved + drafts) / tallest:.1f}%",
            "approved_top": f"{100 - 100 * approved / tallest:.1f}%",
        }
        for place, (label, approved, drafts) in enumerate(columns)
    ]
