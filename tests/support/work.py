"""Doing the background work in the test's own thread."""

import threading
import time

from django.utils import timezone

from grader.jobs import leases
from grader.jobs.models import Job
from grader.jobs.registry import sweeps
from grader.runs.models import Call, Lane
from tests.support.waiting import PATIENCE_SECONDS, wait_until

__all__ = ["drain", "step", "wait_until"]


def step(*, hurry=True):
    """Perform the next job, due or not; `hurry` also ends every back-off. False when there is no job."""
    if hurry:
        Call.objects.filter(not_before__gt=time.time()).update(not_before=time.time())
        Lane.objects.update(blocked_until=0)
    for sweep in sweeps():
        sweep()
    waiting = Job.objects.filter(state=Job.State.WAITING)
    job = leases.claim(waiting.order_by("not_before"), "test")
    if job:
        leases.perform(leases.Lease(job, threading.Event()))
    return job is not None


def drain(*, crashes=False):
    """Perform jobs until none is left. A handler's crash fails the test, unless it expects `crashes`."""
    began, deadline = timezone.now(), time.monotonic() + PATIENCE_SECONDS
    while step():
        assert time.monotonic() < deadline, "the work did not end"
    crashed = Job.objects.filter(error=leases.CRASHED, finished_at__gte=began)
    assert crashes or not crashed, f"{crashed[0].name} crashed: see the captured log"
