"""Pasting or importing a rubric: read, shown back, and only then saved."""

import json
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from grader.intake import rubrics
from grader.intake.errors import IntakeError
from grader.intake.views.receiving import received, receives_files
from grader.projects.access import project_view
from grader.projects.models import Project, Role
from grader.projects.rubrics import GradesAffected, change_rubric
from predictions.rubric import Rubric, RubricError


@project_view(Role.OWNER)
@receives_files
def import_rubric(request: HttpRequest, project: Project) -> HttpResponse:
    found: list[Rubric] = []
    context: dict[str, Any] = {}
    try:
        if "rubric" in request.POST:
            found = [_previewed(request.POST["rubric"])]
            change_rubric(project, found[0], confirmed="confirmed" in request.POST)
            messages.success(request, "The rubric is saved.")
            return redirect("projects:rubric", project.pk)
        if request.method == "POST":
            files = received(request, "file")
            read = (
                rubrics.read_rubrics(files[0])
                if files
                else rubrics.parse_rubrics(request.POST.get("text", ""))
            )
            found = [_for_project(rubric, project) for rubric in read]
    except GradesAffected as affected:
        context["warning"] = str(affected)
    except (IntakeError, RubricError) as error:
        context["error"] = str(error)
    context["previews"] = [(rubric, json.dumps(rubric.to_dict())) for rubric in found]
    return render(request, "intake/rubric.html", context)


def _previewed(data: str) -> Rubric:
    try:
        fields = json.loads(data)
    except ValueError, RecursionError:
        raise IntakeError("The preview was damaged on its way back. Paste the rubric again.") from None
    return Rubric.from_dict(fields)


def _for_project(rubric: Rubric, project: Project) -> Rubric:
    """A table brings only criteria. The project keeps its name, and whatever the file does not give."""
    given = {name: value for name, value in rubric.to_dict().items() if name in rubric.model_fields_set}
    return Rubric.from_dict(project.rubric.to_dict() | given | {"title": project.title})
