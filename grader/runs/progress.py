"""How far a run has come, for pages, the API and the command line."""

import time
from dataclasses import dataclass

from grader.jobs.queueing import worker_alive
from grader.judges.interface import JudgeError
from grader.runs.judging import judging_of
from grader.runs.models import Run
from grader.runs.plans import (
    can_skip_refinement,
    drafts_whole_project,
    has_unapplied_guidance,
    is_stage_pending,
)
from grader.runs.versions import current_guidance

# The search for guidance is left out: its calls wait for each other, so their number does not give its time.
CALLING = (
    Run.Stage.DRAFT,
    Run.Stage.APPLY_GUIDANCE,
    Run.Stage.JUDGE_MARKED,
    Run.Stage.JUDGE_REST,
    Run.Stage.TRIAL,
)


@dataclass(frozen=True)
class StageProgress:
    name: str
    label: str
    # "done", "current" or "waiting".
    state: str


@dataclass(frozen=True)
class Progress:
    state: str
    # Why the run is paused, unless a person paused it.
    reason: str
    stages: list[StageProgress]
    stage: str
    label: str
    # Within the present stage: bytes, items or calls. A total of 0 means that it is not counted.
    done: int
    total: int
    note: str
    seconds_left: float | None
    # The run has calls to make beyond the drafts, and a person may skip them.
    can_skip: bool
    # While it can be skipped: every item has had its draft, and what the judge needs for the whole rest.
    drafts_ready: bool
    run_seconds_left: float | None
    # Why calls are going slowly, while the server is pushing back.
    delay: str
    worker_alive: bool


def progress(run: Run) -> Progress:
    run = Run.objects.select_related("lane").get(pk=run.pk)
    here = len(run.stages) if run.state == Run.State.DONE else run.stages.index(run.stage)
    states = ["done"] * here + ["current"] + ["waiting"] * len(run.stages)
    lane, seconds_left, delay = run.lane, None, ""
    if lane and run.state == Run.State.RUNNING:
        delay = lane.reason if lane.refusals or lane.blocked_until > time.time() else ""
        if run.stage in CALLING and run.calls_made and run.total and not delay:
            seconds_left = (run.total - run.done) / lane.allowed * run.call_seconds / run.calls_made
    can_skip = can_skip_refinement(run)
    is_on_schedule = can_skip and run.state == Run.State.RUNNING and not delay
    return Progress(
        state=run.state,
        reason=run.reason,
        stages=[
            StageProgress(name, Run.Stage(name).label, state)
            for name, state in zip(run.stages, states, strict=False)
        ],
        stage=run.stage,
        label=Run.Stage(run.stage).label,
        done=run.done,
        total=run.total,
        note=run.note,
        seconds_left=seconds_left,
        can_skip=can_skip,
        drafts_ready=can_skip and _has_current_drafts(run),
        run_seconds_left=run.remaining_seconds if is_on_schedule else None,
        delay=delay,
        worker_alive=worker_alive(),
    )


def _has_current_drafts(run: Run) -> bool:
    """False after a change of rubric, model or guidance, when skipping would draft every item again."""
    if not drafts_whole_project(run) or is_stage_pending(run, Run.Stage.DRAFT) or run.prompt is None:
        return False
    try:
        judging_of(run)
    except JudgeError:
        return False
    return run.prompt.guidance == current_guidance(run.project) or has_unapplied_guidance(run)
