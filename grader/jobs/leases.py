"""Claiming a job, keeping it while it runs, and recording how it ended."""

import logging
import threading
import uuid
from datetime import timedelta
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from grader.disk import FULL_DISK, is_disk_full
from grader.jobs.models import LEASE, Job
from grader.jobs.registry import Interrupted, JobError, Later, handler_named

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
CRASHED = "Something went wrong in Grader. The log of the worker has the details."
DATABASE_AWAY = (OperationalError, InterfaceError)


class Lease:
    """A handler's hold on its job."""

    def __init__(self, job: Job, stopping: threading.Event) -> None:
        self.job = job
        self.stopping = stopping
        self.lost = False
        self.progress: dict[str, Any] = {}

    def report(self, done: int, total: int, note: str = "") -> None:
        """Free to call often, and inside a transaction: the timer stores it."""
        self.progress = {"done": done, "total": total, "note": note}
        self.check()

    def check(self) -> None:
        if self.lost or self.stopping.is_set():
            raise Interrupted

    @property
    def row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, token=self.job.token)

    @transaction.atomic
    def renew(self) -> None:
        # Waiting for one locked row would let the worker's other leases run out.
        if self.row.select_for_update(skip_locked=True).values_list("pk").first():
            self.row.update(lease_until=Now() + LEASE, **self.progress)
        else:
            self.lost = not self.row.exists()


def due_jobs() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.WAITING, not_before__lte=timezone.now()).order_by("not_before")


def claim(candidates: QuerySet[Job], seat: str) -> Job | None:
    for job_id in candidates.values_list("pk", flat=True)[:10]:
        token = uuid.uuid4().hex
        held = {"state": Job.State.RUNNING, "token": token, "seat": seat, "lease_until": Now() + LEASE}
        if candidates.filter(pk=job_id).update(**held, again=False, attempts=F("attempts") + 1):
            return Job.objects.filter(pk=job_id, token=token).first()
    return None


def free(abandoned: Q) -> None:
    """Put running jobs back in their queues."""
    jobs = Job.objects.filter(abandoned, state=Job.State.RUNNING)
    if jobs.exists():
        jobs.update(state=Job.State.WAITING, token="", not_before=timezone.now())


def perform(lease: Lease) -> None:
    job = lease.job
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise JobError("This work stopped its worker several times. The machine may be short of memory.")
        result = handler_named(job.name)(lease, **job.arguments)
    except Later as later:
        _end(lease, Job.State.WAITING, wait=later.seconds)
    except Interrupted:
        _end(lease, Job.State.WAITING)
    except JobError as error:
        _end(lease, Job.State.FAILED, error=str(error))
    except Exception as error:
        _end_after_crash(lease, error)
    else:
        _end(lease, Job.State.DONE, result=result)


def reconnect() -> None:
    """After a database error: the next query opens a new connection."""
    if not connection.in_atomic_block:
        connection.close()


def _end_after_crash(lease: Lease, error: Exception) -> None:
    reconnect()
    attempts = lease.job.attempts
    if is_disk_full(error):
        _end(lease, Job.State.FAILED, error=FULL_DISK)
        return
    logger.error("The job %s failed.", lease.job.name, exc_info=error)
    if attempts < MAX_ATTEMPTS:
        _end(lease, Job.State.WAITING, wait=attempts / 2, attempts=attempts)
    else:
        _end(lease, Job.State.FAILED, error=CRASHED)


def _end(lease: Lease, state: str, *, wait: float = 0, attempts: int = 0, **outcome: Any) -> None:
    """Outlasts a restart of the database, so that finished work is not done again."""
    while True:
        try:
            return _record_end(lease, state, wait, {"attempts": attempts, **lease.progress, **outcome})
        except DATABASE_AWAY:
            reconnect()
            if connection.in_atomic_block or lease.stopping.wait(1):
                raise


@transaction.atomic
def _record_end(lease: Lease, state: str, wait: float, changes: dict[str, Any]) -> None:
    job = lease.row.select_for_update().only("again", "not_before").first()
    if job is None:
        return
    now = timezone.now()
    if state == Job.State.WAITING:
        turn = now + timedelta(seconds=wait)
        changes["not_before"] = max(now, min(turn, job.not_before)) if job.again else turn
    elif job.again:
        state = Job.State.WAITING
    else:
        changes["finished_at"] = now
    lease.row.update(state=state, token="", again=False, **changes)
