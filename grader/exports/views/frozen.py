"""Freezing a project's grader, downloading one, and starting a project from one."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from grader.accounts.access import signed_in
from grader.exports import frozen
from grader.exports.downloads import download, file_name
from grader.exports.errors import ExportError
from grader.exports.frozen.file import MAX_BYTES
from grader.intake.text import clean
from grader.projects.access import project_view
from grader.projects.models import Project, Role


class ImportForm(forms.Form):
    file = forms.FileField(label="Frozen grader", widget=forms.FileInput({"accept": ".json"}))


@project_view(Role.OWNER)
@require_POST
def freeze(request: HttpRequest, project: Project) -> HttpResponse:
    name = " ".join(clean(request.POST.get("name", "")).split())
    try:
        if not 0 < len(name) <= 100:
            raise ExportError("Give the version a name of at most 100 characters.")
        frozen.freeze(project, name)
        messages.success(request, f"Frozen as “{name}”.")
    except ExportError as error:
        messages.error(request, str(error))
    return redirect("exports:index", project.pk)


@project_view(Role.VIEWER)
@require_safe
def file(request: HttpRequest, project: Project, grader_id: int) -> HttpResponseBase:
    version = get_object_or_404(project.frozen_graders, pk=grader_id)
    return download(file_name(project, f"{slugify(version.name)}.grader.json"), [bytes(version.data)])


@project_view(Role.VIEWER)
@require_POST
def use(request: HttpRequest, project: Project, grader_id: int) -> HttpResponse:
    version = get_object_or_404(project.frozen_graders, pk=grader_id)
    try:
        return _start_project(request, bytes(version.data))
    except ExportError as error:
        messages.error(request, str(error))
        return redirect("exports:index", project.pk)


@project_view(Role.OWNER)
@require_POST
def release(request: HttpRequest, project: Project) -> HttpResponse:
    frozen.release(project)
    messages.success(request, "This project now learns from its own marks.")
    return redirect("exports:index", project.pk)


def import_file(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            return _start_project(request, form.cleaned_data["file"].read(MAX_BYTES + 1))
        except ExportError as error:
            form.add_error("file", str(error))
    return render(request, "exports/import_frozen.html", {"form": form})


def _start_project(request: HttpRequest, data: bytes) -> HttpResponse:
    grader = frozen.parse_frozen(data)
    project = frozen.project_from(grader, signed_in(request))
    messages.success(request, f"“{grader.name}” will score this new project. Add the items.")
    if warning := frozen.model_warning(project):
        messages.warning(request, warning)
    return redirect("intake:items", project.pk)
