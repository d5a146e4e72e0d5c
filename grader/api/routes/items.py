"""The work to be scored."""

from typing import Any, Literal

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from grader.api.paging import ItemPaging, Page
from grader.api.requests import MAX_BATCH, Body, caller, their_project
from grader.intake import loading
from grader.projects.deletion import delete_item
from grader.projects.models import Item, Role

router = Router(tags=["items"])


class NewItems(Body):
    items: list[dict[str, Any]] = Field(
        min_length=1,
        max_length=MAX_BATCH,
        description="Each is what one line of an items file holds, marks and judge columns included.",
        examples=[
            [{"id": "q1", "question": "Why is the sky blue?", "text": "Air scatters blue light most."}]
        ],
    )


class Imported(BaseModel):
    added: int
    replaced: list[str] = Field(description="The ids whose text changed.")
    unchanged: int
    waiting: list[str] = Field(description="Of those, graded ones: a person must accept the new text.")
    held: int
    marks: int
    notes: list[str]


class StoredItem(BaseModel):
    id: str
    name: str
    state: Literal["ready", "held", "excluded"]
    held_reason: str
    grade: float | None = Field(description="The total that a person gave or approved.")
    work: dict[str, str]
    extra: dict[str, Any]


@router.get("/projects/{int:project_id}/items", response=Page[StoredItem])
def list_items(request: HttpRequest, project_id: int, paging: Query[ItemPaging]) -> Any:
    items = their_project(request, project_id).items.defer("redacted", "recorded")
    return paging.page(chosen(items, paging), lambda page: map(_described, page))


@router.post("/projects/{int:project_id}/items", response=Imported)
def add_items(request: HttpRequest, project_id: int, body: NewItems) -> Any:
    """All or none are stored. Sending an item again adds nothing; a new text under its id replaces it."""
    report = loading.add_items(their_project(request, project_id, Role.OWNER), body.items, caller(request))
    fields = {name: getattr(report, name) for name in Imported.model_fields}
    return fields | {"replaced": sorted(report.replaced), "waiting": sorted(report.waiting)}


@router.delete("/projects/{int:project_id}/items", response={204: None})
def remove_item(request: HttpRequest, project_id: int, id: str) -> None:
    """Deletes the item with its marks and replies, if it is there."""
    project = their_project(request, project_id, Role.OWNER)
    if item := project.items.filter(key=id).first():
        delete_item(project, item)


def chosen(items: QuerySet[Item], paging: ItemPaging) -> QuerySet[Item]:
    return items if paging.id is None else items.filter(key=paging.id)


def _described(item: Item) -> dict[str, Any]:
    fields = {name: getattr(item, name) for name in ("name", "state", "held_reason", "work", "extra")}
    return {"id": item.key, "grade": item.grade_total, **fields}
