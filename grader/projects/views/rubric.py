"""The rubric editor."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from grader.projects.access import project_view
from grader.projects.grid import Grid
from grader.projects.models import Project, Role
from grader.projects.rubrics import GradesAffected, change_rubric
from predictions.rubric import RubricError


@project_view(Role.VIEWER, to_change=Role.OWNER)
def rubric(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method != "POST":
        return _editor(request, Grid.of(project.rubric))
    grid = Grid.posted(request.POST)
    if action := request.POST.get("edit"):
        grid.edit(action)
        return _editor(request, grid, unsaved=True)
    try:
        edited = grid.to_rubric(project.rubric.kind)
        change_rubric(project, edited, renamed=grid.renamed, confirmed="confirmed" in request.POST)
    except RubricError as error:
        return _editor(request, grid, unsaved=True, error=error)
    except GradesAffected as warning:
        return _editor(request, grid, unsaved=True, warning=warning)
    messages.success(request, "The rubric is saved.")
    return redirect("runs:overview", project.pk)


def _editor(request: HttpRequest, grid: Grid, **context: Any) -> HttpResponse:
    return render(request, "projects/rubric.html", {"grid": grid, **context})
