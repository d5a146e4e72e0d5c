"""Pages by cursor: the last one costs no more than the first, and new rows shift none."""

from collections.abc import Callable, Iterable
from typing import Any

from django.db.models import Model, QuerySet
from pydantic import BaseModel, Field


class Page[T](BaseModel):
    items: list[T]
    next: int | None = Field(description="Pass it as `after` for the next page. Null on the last.")


class Paging(BaseModel):
    after: int = Field(0, ge=0)
    limit: int = Field(100, ge=1, le=1000)

    def page[M: Model](
        self, rows: QuerySet[M], describe: Callable[[list[M]], Iterable[Any]]
    ) -> dict[str, Any]:
        found = list(rows.filter(pk__gt=self.after).order_by("pk")[: self.limit + 1])
        shown = found[: self.limit]
        return {"items": list(describe(shown)), "next": shown[-1].pk if len(found) > self.limit else None}


class ItemPaging(Paging):
    id: str | None = Field(None, description="Only the item with this id.")
