from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST, require_safe

from grader.projects.access import project_view
from grader.projects.models import Project, Role
from grader.reports import plots
from grader.reports.audits import draw_trust_audit, trust_audits, unfinished
from grader.reports.trust import wording
from grader.reports.views.common import render_report, report_context, start_audit
from grader.runs.results import current_fit, is_stale
from grader.runs.rollouts import scoring_run


@project_view(Role.VIEWER)
@require_safe
def trust(request: HttpRequest, project: Project) -> HttpResponse:
    context, fit = report_context(project, "trust"), current_fit(project)
    report, compares = context["report"], project.rubric.task_kind.mirrored
    if report and report["scales"] and fit:
        scales, run = report["scales"], scoring_run(project)
        asked = request.GET.get("scale", "")
        chosen = next((scale for place, scale in enumerate(scales) if str(place) == asked), scales[0])
        context |= _details(chosen, request.GET.get("column", "")) | {
            "is_stale": is_stale(project, fit),
            "judge_helps": fit.report.get("judge_helps"),
            "guidance": run.version if run and run.version and run.version.guidance else None,
            "open_audit": unfinished(project, trust_audits(project)),
            "included": wording.sample_words(report["chosen"]),
            "left_out": wording.breakdown(report["left_out"], wording.LEFT_OUT),
            "lines": [
                {
                    "name": scale["name"],
                    "is_open": scale is chosen,
                    "sentence": wording.sentence(scale, scale["all"], compares),
                    "audit": wording.sentence(scale, scale["audit"], compares),
                    "badge": wording.overall(scale["all"]),
                }
                for scale in scales
            ],
            "falls_short": any(wording.overall(scale["all"])["tone"] == "bad" for scale in scales),
            "place": scales.index(chosen),
            "people": wording.sentence(chosen, chosen["ceiling"], compares, whom="the first"),
        }
    return render_report(request, "reports/trust.html", context)


@project_view(Role.REVIEWER)
@require_POST
def spot_check(request: HttpRequest, project: Project) -> HttpResponse:
    return start_audit(request, project, draw_trust_audit, "reports:trust")


def _details(scale: Mapping[str, Any], column: str) -> dict[str, Any]:
    columns = scale.get("groups", {})
    column = column if column in columns else next(iter(columns), "")
    stages = wording.stage_rows(scale)
    return {
        "scale": scale,
        "figures": wording.figure_rows(scale),
        "stages": stages,
        "worst_stage": max((stage["error"]["value"] for stage in stages), default=0),
        "columns": list(columns),
        "column": column,
        "groups": [
            group | {"badge": wording.badge("group_gap", group["gap"])} for group in columns.get(column, [])
        ],
        "dots_plot": scale["all"] and plots.suggested_against_human(scale),
        "reliability_plot": scale["all"] and plots.reliability(scale["reliability"]),
        "ninety": next(
            (point["held"] for point in scale.get("reliability", []) if point["width"] == 0.9), None
        ),
        "remaining_plot": scale["remaining"] and plots.errors_remaining(scale["remaining"]),
    }
