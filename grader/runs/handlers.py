"""What the workers do for runs."""

import math
import shutil

from django.conf import settings
from django.db import connection

from grader.disk import FULL_DISK
from grader.jobs.apart import apart
from grader.jobs.leases import Lease
from grader.jobs.models import Job
from grader.jobs.registry import handler, sweep
from grader.projects.models import Project
from grader.runs import refits
from grader.runs.calls.asking import CALLS_JOB, send_callers
from grader.runs.calls.caller import Caller
from grader.runs.calls.claiming import free_abandoned_calls
from grader.runs.fitting import refit
from grader.runs.models import Run
from grader.runs.pausing import ADVANCE_JOB, hasten, pause_runs
from grader.runs.stages.advancing import advance

# A run pauses while there is still room to record why, and for people's marks.
LEAST_FREE_BYTES = 20 * 1024 * 1024

handler(ADVANCE_JOB)(advance)


@handler(CALLS_JOB)
def make_calls(lease: Lease, lane_id: int) -> None:
    Caller(lease, lane_id).work()


@handler(refits.REFIT_JOB)
def refit_project(lease: Lease, project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        apart(refit, project, items=project.items.count(), check=lease.check)
        for run in project.runs.filter(state=Run.State.RUNNING):
            hasten(run.pk)


def free_bytes() -> float:
    """PostgreSQL's disk is out of sight, and shows itself full only by refusing a write."""
    return shutil.disk_usage(settings.GRADER_HOME).free if connection.vendor == "sqlite" else math.inf


@sweep
def tend_runs() -> None:
    running = Run.objects.filter(state=Run.State.RUNNING)
    run_ids = list(running.values_list("pk", flat=True))
    if not run_ids:
        return
    if free_bytes() < LEAST_FREE_BYTES:
        pause_runs(running, FULL_DISK)
    jobs = {job.key: job for job in Job.objects.filter(name=ADVANCE_JOB, key__in=map(str, run_ids))}
    for run_id in run_ids:
        job = jobs.get(str(run_id))
        if job and job.state == Job.State.FAILED:
            pause_runs(running.filter(pk=run_id), job.error)
        elif job is None or job.is_finished:
            hasten(run_id)
    free_abandoned_calls()
    send_callers()
    refits.refresh_drafts()


sweep(refits.refit_projects_behind)
