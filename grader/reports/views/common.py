"""What the report pages share."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from grader.jobs.queueing import worker_alive
from grader.projects.models import Audit, Project
from grader.reports.audits import AuditError
from grader.reports.storing import quick_report


def report_context(project: Project, name: str) -> dict[str, Any]:
    shown = quick_report(project, name)
    return {"report": shown.figures, "job": shown.job, "no_worker": shown.job and not worker_alive()}


def render_report(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """A page that is being read is left alone until there are newer figures to put in it."""
    job = context["job"]
    if request.headers.get("HX-Trigger") == "behind" and job and not job.is_finished:
        return HttpResponse(status=204)
    return render(request, template, context)


def start_audit(
    request: HttpRequest, project: Project, draw: Callable[[Project, int], Audit], page: str
) -> HttpResponse:
    try:
        size = int(request.POST.get("size", ""))
    except ValueError:
        size = 0
    try:
        return redirect("review:audit", project.pk, draw(project, size).pk)
    except AuditError as error:
        messages.error(request, str(error))
        return redirect(page, project.pk)
