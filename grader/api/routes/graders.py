"""Frozen graders."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import BaseModel

from grader.api.paging import Page, Paging
from grader.api.requests import Body, RetryKey, caller, their_project
from grader.api.routes.projects import ProjectDetails, created_once
from grader.exports import frozen
from grader.exports.frozen.file import VersionName
from grader.exports.models import FrozenGrader
from grader.projects.models import Role

router = Router(tags=["frozen graders"])


class NewVersion(Body):
    name: VersionName


class Version(BaseModel):
    id: int
    name: str
    judge: str
    marks: int
    created_at: datetime


@router.get("/projects/{int:project_id}/graders", response=Page[Version])
def list_graders(request: HttpRequest, project_id: int, paging: Query[Paging]) -> Any:
    versions = their_project(request, project_id).frozen_graders.defer("data")
    return paging.page(versions, lambda page: map(_described, page))


@router.post("/projects/{int:project_id}/graders", response={201: Version})
def freeze_grader(request: HttpRequest, project_id: int, body: NewVersion) -> Any:
    """Keeps the rubric, guidance, model and calibration as they are now. A name is never reused."""
    return Status(201, _described(frozen.freeze(their_project(request, project_id, Role.OWNER), body.name)))


@router.get("/projects/{int:project_id}/graders/{int:grader_id}", response=frozen.Frozen)
def export_grader(request: HttpRequest, project_id: int, grader_id: int) -> HttpResponse:
    version = get_object_or_404(their_project(request, project_id).frozen_graders, pk=grader_id)
    return HttpResponse(bytes(version.data), content_type="application/json")


@router.post("/graders/import", response={201: ProjectDetails})
def import_grader(request: HttpRequest, body: frozen.Frozen, retry_key: RetryKey = "") -> Any:
    """Starts an empty project that this frozen grader scores."""
    grader = frozen.checked(body)
    return created_once(
        request, retry_key, lambda origin: frozen.project_from(grader, caller(request), origin=origin)
    )


def _described(version: FrozenGrader) -> dict[str, Any]:
    return {name: getattr(version, name) for name in Version.model_fields}
