from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from grader.accounts.access import signed_in
from grader.projects.access import project_view
from grader.projects.models import Project, Role
from grader.reports.audits import MOST_AUDITED, draw_verdict_audit, unfinished, verdict_audits
from grader.reports.comparison.page import page_context, standalone_page
from grader.reports.verdicts import worst_regressions
from grader.reports.views.common import render_report, report_context, start_audit
from grader.review.sightings import note_sightings
from predictions.verdict import FEWEST_MARKS

USUAL_AUDIT = 60


@project_view(Role.VIEWER)
@require_safe
def verdict(request: HttpRequest, project: Project) -> HttpResponse:
    _check_compares(project)
    context = report_context(project, "verdict")
    if report := context["report"]:
        audit = report["audit"]
        is_outgrown = audit["state"] == "outgrown"
        most = min(report["pairs"] if is_outgrown else audit["undrawn"], MOST_AUDITED)
        context |= page_context(project, report) | {
            "open_audit": None if is_outgrown else unfinished(project, verdict_audits(project)),
            "sizes": {
                "least": min(FEWEST_MARKS, most),
                "most": most,
                "usual": min(report["more_marks"] or USUAL_AUDIT, most),
            },
            "next_error_percent": 100 * audit["next_error_rate"],
        }
        note_sightings(signed_in(request), [item.pk for item, _ in context["regressions"]])
    return render_report(request, "reports/verdict.html", context)


@project_view(Role.OWNER)
@require_POST
def draw_audit(request: HttpRequest, project: Project) -> HttpResponse:
    _check_compares(project)
    return start_audit(request, project, draw_verdict_audit, "reports:verdict")


@project_view(Role.VIEWER)
@require_safe
def download(request: HttpRequest, project: Project) -> HttpResponse:
    _check_compares(project)
    note_sightings(signed_in(request), [item.pk for item, _ in worst_regressions(project)])
    name = f"{slugify(project.title) or 'comparison'}-verdict.html"
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(standalone_page(project), headers={"Content-Disposition": disposition})


def _check_compares(project: Project) -> None:
    if not project.rubric.task_kind.mirrored:
        raise Http404
