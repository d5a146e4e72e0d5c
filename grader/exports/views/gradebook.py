"""From a teacher's own gradebook or class list, through her answers, to the filled file."""

import base64
from pathlib import Path

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render

from grader.exports.downloads import download, file_name
from grader.exports.errors import ExportError
from grader.exports.grade_sheets import grades_in_list_order
from grader.exports.gradebooks import MAX_BYTES, GradebookFile
from grader.exports.gradebooks.filling import changed_cells
from grader.exports.gradebooks.form import FillForm
from grader.intake.text import clean
from grader.projects.access import project_view
from grader.projects.models import Project, Role

SHOWN_ROWS = 500


@project_view(Role.VIEWER)
def fill(request: HttpRequest, project: Project) -> HttpResponseBase:
    if request.method != "POST":
        return redirect("exports:index", project.pk)
    try:
        file = _sent_file(request)
        form = FillForm(project, file.read(), None if request.FILES else request.POST.dict())
        if "download" in request.POST and form.is_valid():
            return _filled(file, form)
    except ExportError as error:
        messages.error(request, str(error))
        return redirect("exports:index", project.pk)
    entries = form.entries()
    context = {
        "form": form,
        "book": form.book,
        "file": file,
        "encoded": base64.b64encode(file.data).decode(),
        "insisted": "download" in request.POST,
        "certain": sum(match.item.is_approved and not match.doubt for match in form.matches),
        "drafts": sum(not match.item.is_approved for match in form.matches),
        # Whatever needs a second look comes first.
        "entries": sorted(entries, key=lambda entry: not (entry.left or entry.replaces))[:SHOWN_ROWS],
        "unshown": max(len(entries) - SHOWN_ROWS, 0),
        "written": sum(not entry.left for entry in entries),
        "replaced": sum(entry.replaces for entry in entries),
        "held": sum(entry.grade.feedback_held for entry in entries),
    }
    return render(request, "exports/gradebook.html", context)


def _sent_file(request: HttpRequest) -> GradebookFile:
    if upload := request.FILES.get("gradebook"):
        return GradebookFile(upload.name or "", upload.read(MAX_BYTES + 1))
    try:
        return GradebookFile(clean(request.POST["name"]), base64.b64decode(request.POST["data"]))
    except KeyError, ValueError:
        raise ExportError("Choose your gradebook's file first.") from None


def _filled(file: GradebookFile, form: FillForm) -> HttpResponseBase:
    if form.assignment is None:
        chunks = grades_in_list_order(form.project.rubric, form.book, form.grades)
        return download(file_name(form.project, "grades.xlsx"), chunks)
    with_feedback = form.cleaned_data.get("with_feedback", False)
    cells = changed_cells(form.book, form.assignment, form.entries(), with_feedback=with_feedback)
    name = Path(" ".join(file.name.split()))
    return download(f"{name.stem}-filled{name.suffix}", [file.changed(cells)])
