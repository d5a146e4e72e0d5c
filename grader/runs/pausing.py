"""Stopping a run where it is, and getting its next step taken."""

from django.db.models import QuerySet

from grader.disk import FULL_DISK
from grader.jobs.models import Queue
from grader.jobs.queueing import enqueue
from grader.runs.models import Run

ADVANCE_JOB = "runs.advance"
NO_ROOM = "The disk is full. Free some space, then resume: what is scored so far is safe."


def pause_runs(runs: QuerySet[Run], reason: str) -> None:
    """Calls in flight are still stored, and no more are claimed."""
    reason = NO_ROOM if reason == FULL_DISK else reason
    runs.filter(state=Run.State.RUNNING).update(state=Run.State.PAUSED, reason=reason)


def hasten(run_id: int) -> None:
    for project_id in Run.objects.filter(pk=run_id, state=Run.State.RUNNING).values_list(
        "project", flat=True
    ):
        enqueue(ADVANCE_JOB, {"run_id": run_id}, key=str(run_id), project_id=project_id, queue=Queue.RUNS)
