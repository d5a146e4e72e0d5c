"""Starting, pausing, resuming and cancelling runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from grader.accounts.models import User
from grader.judges.interface import JudgeError, Usage
from grader.judges.models import Connection
from grader.projects.models import Item, Project
from grader.runs.calls.statements import hold_lane
from grader.runs.estimates import estimate
from grader.runs.judging import Judging, judging_for, judging_on, trial_connection
from grader.runs.launching import launch
from grader.runs.models import Evolution, Run, Standing
from grader.runs.pausing import pause_runs
from grader.runs.plans import (
    LARGE_PROJECT,
    MOST_ROLLOUTS,
    can_evolve,
    can_skip_refinement,
    count_draft_rollouts,
    has_unapplied_guidance,
    is_stage_pending,
    plan_stages,
    rollouts_for,
    would_evolve,
)
from grader.runs.progress import progress
from grader.runs.teaching import marked_items
from grader.runs.versions import carry_over
from predictions.fitting import METHODS

__all__ = [
    "RunError",
    "cancel",
    "estimate",
    "pause",
    "progress",
    "resume",
    "retry_failed",
    "skip_refinement",
    "start_run",
]

LARGEST_BUDGET = 1e15


class RunError(Exception):
    """The run cannot start or go on; the message says why."""


def unfinished_run(project: Project) -> Run | None:
    return project.runs.filter(finished_at=None, is_trial=False).first()


def start_run(
    project: Project,
    user: User | None,
    *,
    rollouts: int | None = None,
    evolve: bool = True,
    relearn: bool = False,
    drafts_only: bool = False,
    use_encoder: bool = True,
    method: str = "grader",
    budget: float | None = None,
    token_budget: int | None = None,
) -> Run:
    """Scores whatever is not scored yet. An unfinished run goes on, with these options and what it has spent.

    `evolve` searches for guidance if that has not been done; `relearn` searches even so.
    `drafts_only` overrides both, and asks the judge once about each item.
    """
    if rollouts is not None and not 1 <= rollouts <= MOST_ROLLOUTS:
        raise RunError(f"The number of rollouts must be from 1 to {MOST_ROLLOUTS}.")
    if method not in METHODS:
        raise RunError(f"The method must be {' or '.join(METHODS)}.")
    with _as_run_error():
        judging = judging_for(project)
    with transaction.atomic():
        project.lock()
        ready_count = project.items.filter(state=Item.State.READY)[: LARGE_PROJECT + 1].count()
        if not ready_count:
            raise RunError("There is nothing to score yet. Add some items first.")
        standing = _standing(project, method, use_encoder)
        carry_over(project)
        run = unfinished_run(project) or Run(project=project, started_by=user)
        if budget is not None or token_budget is not None:
            _set_budget(run, judging, budget, token_budget)
        if drafts_only:
            evolves = False
            if has_unapplied_guidance(run):
                # Or the next run would replace every draft with it. The search can be repeated instead.
                run.versions.all().delete()
        elif relearn or (evolve and is_stage_pending(run, Run.Stage.EVOLVE)):
            evolves = can_evolve(project, standing, judging)
        else:
            evolves = evolve and would_evolve(project, standing, judging)
        run.drafts_only = drafts_only
        stages = _select_stages(
            run, judging, rollouts, standing, evolves=evolves, is_large=ready_count > LARGE_PROJECT
        )
        launch(run, judging, stages, rollouts)
    return run


def start_trial(project: Project, user: User | None, connection: Connection | None) -> Run:
    """Has a model (None: the built-in judge) score the marked items once, and changes no score."""
    with _as_run_error():
        judging = judging_on(connection, project)
    with transaction.atomic():
        project.lock()
        Standing.objects.get_or_create(project=project)
        run = project.runs.filter(is_trial=True, finished_at=None, lane=judging.lane_id).first()
        run = run or Run(project=project, started_by=user, is_trial=True)
        launch(run, judging, [Run.Stage.DOWNLOAD, Run.Stage.TRIAL], None)
    return run


def pause(run: Run) -> None:
    pause_runs(Run.objects.filter(pk=run.pk), "")
    run.refresh_from_db()


def resume(run: Run) -> Run:
    """It goes on where it was, with the project's rubric and model as they now are."""
    run.refresh_from_db()
    return run if run.state != Run.State.PAUSED else retry_failed(run)


def skip_refinement(run: Run) -> Run:
    """Finishes the run with its drafts, resuming it if it is paused. A later run can still refine them."""
    with transaction.atomic():
        run.project.lock()
        run.refresh_from_db()
        return _restart(run, drafts_only=True) if can_skip_refinement(run) else run


def retry_failed(run: Run) -> Run:
    """A finished run is followed by a new one, which has what is left of its budget."""
    run.refresh_from_db()
    return _restart(run, drafts_only=run.drafts_only)


def _restart(run: Run, *, drafts_only: bool) -> Run:
    project = Project.objects.get(pk=run.project_id)
    if run.is_trial:
        with _as_run_error():
            return start_trial(project, run.started_by, trial_connection(run))
    standing = Standing.objects.get(project=project)
    with transaction.atomic():
        again = start_run(
            project,
            run.started_by,
            rollouts=run.rollouts,
            evolve=is_stage_pending(run, Run.Stage.EVOLVE),
            drafts_only=drafts_only,
            use_encoder=standing.use_encoder,
            method=standing.method,
        )
        if run.is_finished and again.turn == 1:
            again.budget = None if run.budget is None else max(run.budget - run.cost, 0)
            again.token_budget = None if run.token_budget is None else max(run.token_budget - run.tokens, 0)
            again.save(update_fields=["budget", "token_budget"])
    return again


@transaction.atomic
def cancel(run: Run) -> None:
    """What was scored stays, and a later run picks up the rest."""
    hold_lane(run.lane_id)
    if Run.objects.filter(pk=run.pk, finished_at=None).update(
        state=Run.State.CANCELLED, reason="", finished_at=timezone.now()
    ):
        Evolution.objects.filter(run=run).delete()
        run.project.touch()
    run.refresh_from_db()


def set_budget(run: Run, budget: float | None, token_budget: int | None) -> None:
    """None lifts the limit."""
    with _as_run_error():
        _set_budget(run, judging_for(run.project), budget, token_budget)
    run.save(update_fields=["budget", "token_budget"])


@transaction.atomic
def score_unjudged(project: Project, wanted: bool) -> None:
    """Whether items that the judge failed on are scored from the local evidence alone."""
    Standing.objects.update_or_create(project=project, defaults={"score_unjudged": wanted})
    project.touch()


@contextmanager
def _as_run_error() -> Iterator[None]:
    try:
        yield
    except JudgeError as error:
        raise RunError(str(error)) from None


def _standing(project: Project, method: str, use_encoder: bool) -> Standing:
    standing, _ = Standing.objects.get_or_create(project=project)
    if not standing.frozen_fit:
        standing.method, standing.use_encoder = method, use_encoder
        standing.save(update_fields=["method", "use_encoder"])
    return standing


def _set_budget(run: Run, judging: Judging | None, budget: float | None, token_budget: int | None) -> None:
    if not all(0 < limit < LARGEST_BUDGET for limit in (budget, token_budget) if limit is not None):
        raise RunError("A budget must be a number above zero.")
    connection = judging.connection if judging else None
    if connection and budget is not None and connection.cost(Usage()) is None:
        raise RunError("This model's connection has no prices, so give the budget in tokens.")
    run.budget, run.token_budget = budget, token_budget


def _select_stages(
    run: Run,
    judging: Judging | None,
    rollouts: int | None,
    standing: Standing,
    *,
    evolves: bool,
    is_large: bool,
) -> list[str]:
    applies_guidance = repeats = False
    if judging and not run.drafts_only:
        applies_guidance = evolves or has_unapplied_guidance(run)
        plan = rollouts_for(judging, rollouts, standing.method)
        repeats = (plan.marked if marked_items(run.project).exists() else plan.least) > count_draft_rollouts(
            judging
        )
    return plan_stages(
        judged=judging is not None,
        refines=applies_guidance or repeats,
        evolves=evolves,
        applies_guidance=applies_guidance,
        is_large=is_large,
    )
