"""Adding files, choosing their columns, and watching them come in."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from grader.accounts.access import signed_in
from grader.intake import fixes, roster, uploads
from grader.intake.errors import IntakeError
from grader.intake.mapping import EXTRA
from grader.intake.models import Upload
from grader.intake.views.receiving import as_zip, received, receives_files
from grader.jobs.queueing import worker_alive
from grader.projects.access import project_view
from grader.projects.models import Project, Role
from grader.queries import row_ids


@project_view(Role.OWNER)
@require_POST
@receives_files
def add(request: HttpRequest, project: Project) -> HttpResponse:
    dropped, class_list = received(request, "files", "file_b"), received(request, "class_list")
    if len(dropped) == 1 and roster.is_gradebook(dropped[0]):
        class_list = dropped
    if class_list:
        messages.success(request, roster.load_roster(project, class_list[0]))
        return redirect("intake:items", project.pk)
    marks, folder = received(request, "marks")[:1], received(request, "folder")
    places = request.POST.get("places", "").splitlines()
    if folder and len(places) == len(folder):
        folder = [as_zip(folder, places)]
    paths = marks or folder or dropped
    if not paths:
        raise IntakeError("Choose a file first.")
    upload = uploads.accept(project, signed_in(request), paths, marks=bool(marks))
    return redirect("intake:upload", project.pk, upload.pk)


@project_view(Role.OWNER)
def paste(request: HttpRequest, project: Project) -> HttpResponse:
    error = ""
    if request.method == "POST":
        try:
            report = fixes.paste(project, request.POST.get("name", ""), request.POST.get("text", ""))
        except IntakeError as refusal:
            error = str(refusal)
        else:
            messages.success(request, " ".join(report.lines()))
            return redirect("intake:paste" if "another" in request.POST else "intake:items", project.pk)
    return render(request, "intake/paste.html", {"error": error})


@project_view(Role.OWNER)
def upload(request: HttpRequest, project: Project, upload_id: int) -> HttpResponse:
    found = get_object_or_404(project.uploads.select_related("job"), pk=upload_id)
    job = found.job
    working = job is not None and not job.is_finished and not found.report
    if request.method == "POST":
        if "cancel" in request.POST and not working:
            uploads.discard(found)
            return redirect("intake:items", project.pk)
        if not working and found.previews:
            _take_roles(request, found)
            uploads.start(found)
        return redirect("intake:upload", project.pk, found.pk)
    if working:
        template = "intake/progress.html" if "HX-Request" in request.headers else "intake/importing.html"
        return render(request, template, {"upload": found, "job": job, "worker_alive": worker_alive()})
    if "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    error = found.error or ([job.error] if job and job.error else [])
    if found.previews:
        return render(request, "intake/columns.html", {"upload": found, "error": error})
    return _finished(request, project, found, error)


@project_view(Role.OWNER)
@require_POST
def dismiss_import(request: HttpRequest, project: Project) -> HttpResponse:
    project.unfinished_imports.filter(pk__in=row_ids(request.POST.get("import", ""))).delete()
    return redirect("intake:items", project.pk)


def _take_roles(request: HttpRequest, found: Upload) -> None:
    for number, preview in enumerate(found.previews):
        offered = dict(preview["choices"])
        for position, column in enumerate(preview["columns"]):
            role = request.POST.get(f"role-{number}-{position}", column["role"])
            column["role"] = role if role in offered else EXTRA


def _finished(request: HttpRequest, project: Project, found: Upload, error: list[str]) -> HttpResponse:
    if error and not found.report:
        messages.error(request, " ".join(error))
    elif len(found.report) > 2:
        return render(request, "intake/report.html", {"upload": found})
    else:
        messages.success(request, " ".join(found.report) or "The upload did not finish. Add the files again.")
    uploads.discard(found)
    return redirect("intake:items", project.pk)
