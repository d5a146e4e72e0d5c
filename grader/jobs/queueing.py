"""Asking for work. The database holds it; the broker only wakes a worker."""

import logging
import threading
import uuid
from datetime import datetime
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from grader.jobs.models import Heartbeat, Job, Queue

logger = logging.getLogger(__name__)

working_here = threading.Event()


@transaction.atomic
def enqueue(
    name: str,
    arguments: dict[str, Any] | None = None,
    *,
    project_id: int | None = None,
    key: str | None = None,
    queue: Queue = Queue.FILES,
    not_before: datetime | None = None,
) -> Job:
    """With a key, at most one such job waits: asking again can only bring it forward."""
    now = timezone.now()
    wanted = {"arguments": arguments or {}, "not_before": not_before or now}
    job, created = Job.objects.select_for_update().get_or_create(
        name=name, key=key or uuid.uuid4().hex, defaults={"queue": queue, "project_id": project_id, **wanted}
    )
    if not created:
        waits = job.state == Job.State.WAITING or job.again
        job.arguments = arguments or {}
        job.not_before = min(job.not_before, not_before or now) if waits else not_before or now
        if job.state == Job.State.RUNNING:
            job.again = True
        elif job.is_finished:
            job.state, job.attempts, job.error, job.finished_at = Job.State.WAITING, 0, "", None
            job.done, job.total, job.note, job.result = 0, 0, "", None
        job.save()
    if job.state == Job.State.WAITING and job.not_before <= now:
        transaction.on_commit(partial(wake, job.queue))
    return job


def wake(queue: str) -> None:
    """A lost message costs only time: the timers send another."""
    if not (settings.REDIS_URL or working_here.is_set()):
        return
    from grader.celery import work

    try:
        work.apply_async([queue], queue=queue, retry=False)
    except Exception as error:
        logger.info("The broker did not take a message (%s).", type(error).__name__)


def worker_alive() -> bool:
    # One long write on SQLite holds up the heartbeat of a worker that is plainly here.
    return working_here.is_set() or Heartbeat.recent().exists()
