"""A project's settings page, and deleting work."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from grader.projects import deletion
from grader.projects.access import project_view
from grader.projects.forms import BoundariesForm, SystemNamesForm
from grader.projects.models import Invitation, Project, Role


@project_view(Role.OWNER)
def project_settings(request: HttpRequest, project: Project) -> HttpResponse:
    form = _form(project, request.POST or None)
    if not form.is_valid():
        return settings_page(request, project, form=form)
    Project.objects.filter(pk=project.pk).update(**form.cleaned_data)
    project.touch()
    messages.success(request, "The settings are saved.")
    return redirect("projects:settings", project.pk)


def settings_page(request: HttpRequest, project: Project, **context: Any) -> HttpResponse:
    standard = {
        "form": _form(project, None),
        "memberships": project.memberships.select_related("user").order_by("-role", "user__username"),
        "invitations": Invitation.unexpired().filter(project=project).order_by("pk"),
        "roles": Role.choices,
    }
    return render(request, "projects/settings.html", standard | context)


@project_view(Role.OWNER)
@require_POST
def delete_project(request: HttpRequest, project: Project) -> HttpResponse:
    if request.POST.get("title", "").strip() != project.title:
        messages.error(request, "Nothing was deleted: the name you typed is not this project's.")
        return redirect("projects:settings", project.pk)
    if deletion.delete_project(project):
        messages.success(request, "The project and everything in it are deleted.")
    else:
        messages.success(request, "The project is gone. Erasing everything in it takes a minute or so.")
    return redirect("projects:home")


@project_view(Role.OWNER)
@require_POST
def delete_item(request: HttpRequest, project: Project, item_id: int) -> HttpResponse:
    deletion.delete_item(project, get_object_or_404(project.items, pk=item_id))
    messages.success(request, "The work is deleted, with its marks and all that was derived from it.")
    return redirect("intake:items", project.pk)


def _form(project: Project, data: Any) -> SystemNamesForm | BoundariesForm:
    if project.rubric.task_kind.mirrored:
        return SystemNamesForm(data, instance=project)
    return BoundariesForm(project, data)
