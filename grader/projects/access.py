"""Who may do what in a project."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase

from grader.accounts.access import View, signed_in
from grader.accounts.models import User
from grader.projects.models import Project, Role


def visible_projects(user: User) -> QuerySet[Project]:
    theirs = Q(pk__in=user.memberships.values("project"))
    reachable = theirs | Q(created_by=None) if user.is_admin else theirs
    return Project.objects.filter(reachable, being_deleted=False)


def role_in(project: Project, user: User) -> Role | None:
    if user.is_admin and project.created_by_id is None:
        return Role.OWNER
    role = project.memberships.filter(user=user).values_list("role", flat=True).first()
    return Role(role) if role else None


def project_for(user: User, project_id: int, least: Role) -> tuple[Project, Role]:
    """Someone else's project does not exist (404); too small a role is refused (403)."""
    project = Project.objects.filter(pk=project_id, being_deleted=False).first()
    role = role_in(project, user) if project else None
    if project is None or role is None:
        raise Http404
    if role < least:
        raise PermissionDenied(f"This needs the {least.label.lower()} role in the project.")
    return project, role


def project_view(least: Role, *, to_change: Role | None = None) -> Callable[[View], View]:
    """Hands a view the project in place of its id. `to_change` is the role for anything but reading."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, project_id: int, **arguments: Any) -> HttpResponseBase:
            needed = least if request.method in ("GET", "HEAD") else to_change or least
            project, role = project_for(signed_in(request), project_id, needed)
            request.project_context = {  # type: ignore[attr-defined]
                "project": project,
                "is_owner": role >= Role.OWNER,
                "can_review": role >= Role.REVIEWER,
            }
            return view(request, project, **arguments)

        return checked

    return decorate


def project_context(request: HttpRequest) -> dict[str, Any]:
    """Gives templates `project`, `is_owner` and `can_review`."""
    return getattr(request, "project_context", {})
