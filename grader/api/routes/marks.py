"""People's marks."""

from datetime import datetime
from typing import Any

from django.db.models import F
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import BaseModel, Field

from grader.api.marking import NewMark, store_marks
from grader.api.paging import ItemPaging, Page
from grader.api.requests import MAX_BATCH, Body, caller, their_project
from grader.projects import marks as marking
from grader.projects.models import Mark, Role

router = Router(tags=["marks"])


class NewMarks(Body):
    marks: list[NewMark] = Field(min_length=1, max_length=MAX_BATCH)


class StoredMark(BaseModel):
    id: int
    item: str
    marker: str
    scores: dict[str, float]
    comment: str
    both_bad: bool
    chosen: Mark.Chosen
    blind: bool
    second_opinion: bool
    current: bool = Field(description="This marker's latest word on the item.")
    created_at: datetime
    undone_at: datetime | None


@router.get("/projects/{int:project_id}/marks", response=Page[StoredMark])
def list_marks(request: HttpRequest, project_id: int, paging: Query[ItemPaging]) -> Any:
    """The whole history, oldest first."""
    marks = their_project(request, project_id).marks.select_related("author").annotate(key=F("item__key"))
    chosen = marks if paging.id is None else marks.filter(item__project=project_id, item__key=paging.id)
    return paging.page(chosen, lambda page: [_described(mark, mark.key) for mark in page])  # type: ignore[attr-defined]


@router.post("/projects/{int:project_id}/marks", response=list[StoredMark])
def add_marks(request: HttpRequest, project_id: int, body: NewMarks) -> Any:
    """All or none are stored. One that repeats its marker's latest adds nothing."""
    stored = store_marks(their_project(request, project_id, Role.REVIEWER), caller(request), body.marks)
    return [_described(mark, new.item) for mark, new in zip(stored, body.marks, strict=True)]


@router.delete("/projects/{int:project_id}/marks/{int:mark_id}", response={204: None})
def undo_mark(request: HttpRequest, project_id: int, mark_id: int) -> None:
    """Takes back a mark of your own. It stays in the history."""
    project = their_project(request, project_id, Role.REVIEWER)
    marking.undo_mark(project, get_object_or_404(project.marks, pk=mark_id, author=caller(request)))


def _described(mark: Mark, item_key: str) -> dict[str, Any]:
    return {name: item_key if name == "item" else getattr(mark, name) for name in StoredMark.model_fields}
