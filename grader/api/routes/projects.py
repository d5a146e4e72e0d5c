"""Projects, and the judge that each uses."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db import transaction
from django.http import Http404, HttpRequest
from ninja import Query, Router, Status
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from grader.accounts.models import User
from grader.api.paging import Page, Paging
from grader.api.requests import Body, RetryKey, caller, their_project
from grader.digests import short_digest
from grader.exports.frozen import model_warning
from grader.judges.choice import choice_for, choose, needs_consent, offered_connections
from grader.judges.models import Source
from grader.projects.access import visible_projects
from grader.projects.deletion import delete_project
from grader.projects.models import Project, Role
from grader.projects.rubrics import create_project
from grader.runs.results import current_fit
from predictions.rubric import Name, Rubric

router = Router(tags=["projects"])


class NewProject(Body):
    rubric: Rubric
    name_a: Name = Field("A", description="In a comparison, the baseline system.")
    name_b: Name = "B"


class ProjectSummary(BaseModel):
    id: int
    title: str
    kind: str
    created_at: datetime


class ProjectDetails(ProjectSummary):
    rubric: Rubric
    name_a: str
    name_b: str
    counts: dict[str, Any] = Field(description="Items scored, unscored and flagged. Empty before any run.")
    up_to_date: bool = Field(description="The results take every item and mark so far into account.")
    warning: str | None = Field(description="Set when a frozen grader's model is not the one in use.")


class JudgeChoice(Body):
    source: Source
    connection: int | None = Field(None, description="Needed when `source` is `connection`.")
    consent: bool = Field(False, description="You agree to send the work to this remote connection.")


class OfferedConnection(BaseModel):
    id: int
    name: str
    destination: str
    needs_consent: bool


class Judges(BaseModel):
    source: Source
    connection: int | None
    offered: list[OfferedConnection]


@router.get("/projects", response=Page[ProjectSummary])
def list_projects(request: HttpRequest, paging: Query[Paging]) -> Any:
    return paging.page(visible_projects(caller(request)), lambda projects: map(_summary, projects))


@router.post("/projects", response={201: ProjectDetails})
def add_project(request: HttpRequest, body: NewProject, retry_key: RetryKey = "") -> Any:
    def create(origin: str) -> Project:
        names = {"name_a": body.name_a, "name_b": body.name_b}
        return create_project(body.rubric, caller(request), origin=origin, **names)

    return created_once(request, retry_key, create)


@router.get("/projects/{int:project_id}", response=ProjectDetails)
def get_project(request: HttpRequest, project_id: int) -> Any:
    return _details(their_project(request, project_id))


@router.delete("/projects/{int:project_id}", response={204: None})
def remove_project(request: HttpRequest, project_id: int) -> None:
    """Deletes its items, marks and replies for good."""
    delete_project(their_project(request, project_id, Role.OWNER))


@router.get("/projects/{int:project_id}/judge", response=Judges)
def get_judge(request: HttpRequest, project_id: int) -> Any:
    return _judges(their_project(request, project_id, Role.OWNER), caller(request))


@router.put("/projects/{int:project_id}/judge", response=Judges)
def choose_judge(request: HttpRequest, project_id: int, body: JudgeChoice) -> Any:
    project, user = their_project(request, project_id, Role.OWNER), caller(request)
    if (body.source == Source.CONNECTION) != (body.connection is not None):
        raise HttpError(422, "Give `connection` when `source` is `connection`, and only then.")
    connection = offered_connections(project, user).filter(pk=body.connection or 0).first()
    if body.connection is not None and connection is None:
        raise Http404
    if connection and needs_consent(project, connection) and not body.consent:
        raise HttpError(409, f"This sends the work to {connection.destination}. Set `consent` to agree.")
    choose(project, connection or body.source, consent=body.consent, user=user)
    return _judges(project, user)


@transaction.atomic
def created_once(request: HttpRequest, retry_key: str, create: Callable[[str], Project]) -> Status:
    """`create` is given the origin to store, by which the same request finds its project again."""
    user = User.objects.select_for_update(no_key=True).get(pk=caller(request).pk)
    origin = short_digest(["api", user.pk, retry_key, request.body.hex()]) if retry_key else ""
    earlier = visible_projects(user).filter(origin=origin).first() if origin else None
    return Status(201, _details(earlier or create(origin)))


def _summary(project: Project) -> dict[str, Any]:
    kind = project.rubric_data["kind"]
    return {"id": project.pk, "title": project.title, "kind": kind, "created_at": project.created_at}


def _details(project: Project) -> dict[str, Any]:
    fit = current_fit(project)
    return _summary(project) | {
        "rubric": project.rubric,
        "name_a": project.name_a,
        "name_b": project.name_b,
        "counts": fit.counts if fit else {},
        "up_to_date": fit is not None and fit.revision >= project.revision,
        "warning": model_warning(project),
    }


def _judges(project: Project, user: User) -> dict[str, Any]:
    choice = choice_for(project)
    offered = [
        OfferedConnection(
            id=each.pk,
            name=each.name,
            destination=each.destination,
            needs_consent=needs_consent(project, each),
        )
        for each in offered_connections(project, user)
    ]
    return {"source": choice.source, "connection": choice.connection_id, "offered": offered}
