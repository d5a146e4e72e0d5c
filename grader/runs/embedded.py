"""A worker inside the web server or the command line."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

from grader.digests import short_digest
from grader.jobs.leases import DATABASE_AWAY, reconnect
from grader.jobs.worker import STOP_SECONDS, Worker
from grader.runs.models import Call, Run
from grader.runs.pausing import pause_runs
from grader.runs.progress import Progress, progress
from grader.runs.reading import read_items
from grader.runs.refits import refit_job, request_refit

POLL_SECONDS = 0.1
MAX_POLL_SECONDS = 0.5
LOCK_POLL_SECONDS = 0.5


@contextmanager
def workers() -> Iterator[None]:
    """One process at a time works for a data folder. If another does, this one takes over after it."""
    leaving = threading.Event()
    thread = threading.Thread(target=_work_in_turn, args=[leaving], name="embedded", daemon=True)
    thread.start()
    try:
        yield
    finally:
        leaving.set()
        thread.join()


def wait(run: Run, on_progress: Callable[[Progress], None] = lambda progress: None) -> Run:
    """Returns when the run is done, cancelled or paused, and the pages show all that it has scored."""
    start = time.monotonic()
    try:
        while (now := _patiently(lambda: progress(run))).state == Run.State.RUNNING:
            on_progress(now)
            # A long run is polled less often, since a local model server needs the same cores.
            time.sleep(min(POLL_SECONDS + (time.monotonic() - start) / 200, MAX_POLL_SECONDS))
    except KeyboardInterrupt:
        # Or the next worker to start would go on spending what a person chose to stop.
        pause_runs(Run.objects.filter(pk=run.pk), "")
        raise
    run.refresh_from_db()
    if run.state != Run.State.DONE and not run.is_trial and run.calls_made:
        wait_for_calls_in_flight(run)
        refit_stopped_run(run)
    return run


def wait_for_calls_in_flight(run: Run) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    while run.calls.filter(state=Call.State.RUNNING).exists() and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def refit_stopped_run(run: Run) -> None:
    """Returns when the project's predictions include every reply that is stored."""
    read_items(run.project, encoder=False)
    run.project.touch()
    request_refit(run.project_id)
    while (job := _patiently(lambda: refit_job(run.project_id))) and not job.is_finished:
        time.sleep(POLL_SECONDS)


def _work_in_turn(leaving: threading.Event) -> None:
    lock = FileLock(settings.GRADER_HOME / "worker.lock")
    while not leaving.is_set():
        with suppress(Timeout), lock.acquire(timeout=0):
            worker = Worker(f"{socket.gethostname()} {short_digest(str(settings.GRADER_HOME))}")
            worker.start()
            leaving.wait()
            worker.stop()
            _fold_in_the_log()
        leaving.wait(LOCK_POLL_SECONDS)
    connection.close()


def _fold_in_the_log() -> None:
    """Or a copy of the stopped site's one SQLite file would lack its latest work."""
    if connection.vendor == "sqlite":
        with suppress(*DATABASE_AWAY), connection.cursor() as cursor:
            # A long reader, such as a backup, is not waited for.
            cursor.execute("PRAGMA busy_timeout = 3000")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _patiently[T](look: Callable[[], T]) -> T:
    while True:
        try:
            return look()
        except DATABASE_AWAY:
            reconnect()
            time.sleep(1)
