"""Scores and their distributions."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import BaseModel, Field

from grader.api.paging import ItemPaging, Page
from grader.api.requests import json_response, their_project
from grader.api.routes.items import chosen
from grader.exports.records import Results, result_items
from grader.exports.snapshots import snapshot

router = Router(tags=["results"])


class Score(BaseModel):
    score: float | None = Field(description="The unrounded suggestion, made without the item's own mark.")
    level: float | None = Field(description="The nearest score that the rubric allows.")
    mean: float | None
    values: list[float] = Field(description="Ascending, with their probabilities in `probs`.")
    probs: list[float]
    mark: float | None = Field(description="The person's, which is the grade.")


class Result(Score):
    id: str
    flags: list[str]
    priority: float | None = Field(description="Higher: review sooner.")
    criteria: dict[str, Score]
    error: str = Field("", description="Present only when there is no score.")
    note: str = ""
    sign: str = Field("", description="In a comparison, which side a positive score favours.")


@router.get("/projects/{int:project_id}/results", response=Page[Result])
def list_results(request: HttpRequest, project_id: int, paging: Query[ItemPaging]) -> HttpResponse:
    """One for each item, as in a results file."""
    project = their_project(request, project_id)
    with snapshot():
        return json_response(
            paging.page(chosen(result_items(project), paging), Results(project).distributions)
        )


@router.get("/projects/{int:project_id}/fit", response=dict[str, Any])
def get_fit(request: HttpRequest, project_id: int) -> Any:
    """What the calibration learned: its held-out errors, and the ids most worth marking next."""
    project = their_project(request, project_id)
    fit = Results(project).fit
    if fit is None:
        return {"calibrated": False, "marks": 0, "mark_next": []}
    keys = dict(project.items.filter(pk__in=fit.suggested, grade=None).values_list("pk", "key"))
    return {
        "calibrated": False,
        "marks": 0,
        **fit.report,
        "mark_next": [keys[pk] for pk in fit.suggested if pk in keys],
    }
