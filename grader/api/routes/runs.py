"""Scoring a project's items."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from grader.api.paging import Page, Paging
from grader.api.requests import Body, caller, their_project
from grader.exports.frozen import model_warning
from grader.projects.models import Role
from grader.runs import control
from grader.runs.estimates import Estimate
from grader.runs.models import Run
from grader.runs.plans import MOST_ROLLOUTS
from predictions.fitting import Method

router = Router(tags=["runs"])

ACTIONS = {
    "pause": control.pause,
    "resume": control.resume,
    "skip": control.skip_refinement,
    "cancel": control.cancel,
    "retry": control.retry_failed,
}


class Plan(Body):
    rollouts: Annotated[int, Field(ge=1, le=MOST_ROLLOUTS)] | None = Field(
        None, description="Exactly this many for each item. By default, as few as are useful."
    )
    evolve: bool = Field(True, description="Learn guidance from the marks, if that has not been done.")
    drafts_only: bool = Field(False, description="Ask the judge once about each item, and learn no guidance.")


class NewRun(Plan):
    use_encoder: bool = True
    method: Method = "grader"
    budget: float | None = Field(None, description="In the currency of the connection's prices.")
    token_budget: int | None = None


class RunSummary(BaseModel):
    id: int
    state: Run.State
    reason: str = Field(description="Why it is paused, unless a person paused it.")
    calls_made: int
    input_tokens: int
    output_tokens: int
    cost: float
    created_at: datetime
    finished_at: datetime | None


class RunDetails(RunSummary):
    stage: str
    done: int = Field(description="Within the present stage.")
    total: int
    seconds_left: float | None = Field(description="Within the present stage.")
    can_skip: bool = Field(
        description="The run has calls to make beyond the drafts, which `skip` leaves out."
    )
    drafts_ready: bool = Field(description="While `can_skip`: every item has had its draft.")
    run_seconds_left: float | None = Field(
        description="While `can_skip`: what the judge needs for the whole rest."
    )
    worker_alive: bool
    warning: str | None = Field(description="Set when a frozen grader's model is not the one in use.")


@router.get("/projects/{int:project_id}/estimate", response=Estimate)
def estimate_run(request: HttpRequest, project_id: int, plan: Query[Plan]) -> Any:
    """The calls, tokens, cost and time that a run would take."""
    return control.estimate(their_project(request, project_id, Role.OWNER), **plan.model_dump())


@router.get("/projects/{int:project_id}/runs", response=Page[RunSummary])
def list_runs(request: HttpRequest, project_id: int, paging: Query[Paging]) -> Any:
    runs = their_project(request, project_id).runs.filter(is_trial=False)
    return paging.page(runs, lambda page: map(_summary, page))


@router.post("/projects/{int:project_id}/runs", response={202: RunDetails})
def start_run(request: HttpRequest, project_id: int, body: NewRun) -> Any:
    """Scores whatever is not scored yet. An unfinished run goes on, and no call is paid for twice."""
    project = their_project(request, project_id, Role.OWNER)
    return Status(202, _details(control.start_run(project, caller(request), **body.model_dump())))


@router.get("/projects/{int:project_id}/runs/{int:run_id}", response=RunDetails)
def get_run(request: HttpRequest, project_id: int, run_id: int) -> Any:
    return _details(get_object_or_404(their_project(request, project_id).runs, pk=run_id))


@router.post("/projects/{int:project_id}/runs/{int:run_id}/{action}", response=RunDetails)
def steer_run(
    request: HttpRequest,
    project_id: int,
    run_id: int,
    action: Literal["pause", "resume", "skip", "cancel", "retry"],
) -> Any:
    """`skip` finishes the run with its drafts.

    `retry` asks again for the calls that failed; after a finished run, it answers with a new one.
    """
    run = get_object_or_404(their_project(request, project_id, Role.OWNER).runs, pk=run_id)
    return _details(ACTIONS[action](run) or run)


def _summary(run: Run) -> dict[str, Any]:
    return {name: getattr(run, name) for name in RunSummary.model_fields}


def _details(run: Run) -> dict[str, Any]:
    return asdict(control.progress(run)) | _summary(run) | {"warning": model_warning(run.project)}
