"""The export page, and the files that it offers with one click."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from grader.exports import grade_sheets
from grader.exports.downloads import download, file_name
from grader.exports.grades import approved_items, grades_of
from grader.exports.models import AppliedGrader
from grader.exports.results import stream_results
from grader.projects.access import project_view
from grader.projects.models import Item, Project, Role
from grader.runs.results import current_fit

SHEETS_TO_A_PAGE = 200


@project_view(Role.VIEWER)
@require_safe
def index(request: HttpRequest, project: Project) -> HttpResponse:
    counted = project.items.filter(state__in=[Item.State.READY, Item.State.HELD]).count()
    approved = project.items.filter(grade_total__isnull=False).exclude(state=Item.State.EXCLUDED)
    context: dict[str, Any] = {"items": counted, "approved": approved.count()}
    context["versions"] = project.frozen_graders.defer("data").order_by("-pk")
    context["has_scores"] = current_fit(project) is not None
    context["applied"] = AppliedGrader.objects.filter(project=project).exists()
    context["held"] = project.items.filter(state=Item.State.HELD, grade_total=None).count()
    context["drafts"] = counted - context["approved"] - context["held"]
    # Work from a platform comes as a whole class, so a few items tell.
    identities = project.items.order_by("state", "pk").values_list("identity", flat=True)[:50]
    context["from_canvas"] = any(each.get("platform") == "canvas" and each.get("id") for each in identities)
    return render(request, "exports/index.html", context)


@project_view(Role.VIEWER)
@require_safe
def results(request: HttpRequest, project: Project, file_format: str) -> HttpResponseBase:
    return download(file_name(project, f"results.{file_format}"), stream_results(project, file_format))


@project_view(Role.VIEWER)
@require_safe
def grades(request: HttpRequest, project: Project, file_format: str) -> HttpResponseBase:
    chunks = grade_sheets.grades_by_name(project, file_format)
    return download(file_name(project, f"grades.{file_format}"), chunks)


@project_view(Role.VIEWER)
@require_safe
def canvas_rubric(request: HttpRequest, project: Project) -> HttpResponseBase:
    return download(file_name(project, "canvas-rubric.csv"), grade_sheets.canvas_rubric_scores(project))


@project_view(Role.VIEWER)
@require_safe
def feedback_sheets(request: HttpRequest, project: Project) -> HttpResponse:
    page = Paginator(approved_items(project), SHEETS_TO_A_PAGE).get_page(request.GET.get("page"))
    approved, sheets = grades_of(project, list(page)).values(), []
    for grade in approved:
        scored = [(c, grade.scores[c.name]) for c in project.rubric.criteria if c.name in grade.scores]
        lines = [{"criterion": c, "score": score, "level": c.level_at(score)} for c, score in scored]
        sheets.append({"grade": grade, "lines": lines})
    held = sum(grade.feedback_held for grade in approved)
    return render(request, "exports/feedback_sheets.html", {"page": page, "sheets": sheets, "held": held})
