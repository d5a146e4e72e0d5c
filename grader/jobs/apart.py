"""Long computing beside a web server goes to a child process, since threads take turns at Python."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import django

from grader.disk import FULL_DISK, is_disk_full
from grader.jobs.registry import JobError

logger = logging.getLogger(__name__)

# Work on fewer items is over in about the time that a process takes to start.
MANY_ITEMS = 5000
CHECK_SECONDS = 0.2

serving_pages = threading.Event()


def apart(
    function: Callable[..., object], *arguments: Any, items: int, check: Callable[[], None], **options: Any
) -> None:
    """Calls a function that leaves its result in the database, and that a crash may cut short.

    An `on_progress` among the options is called in this process. If it or `check` raises, the work stops.
    """
    if items < MANY_ITEMS or not serving_pages.is_set():
        function(*arguments, **options)
        return
    on_progress = options.pop("on_progress", None)
    context = multiprocessing.get_context("spawn")
    pipe, other_end = context.Pipe()
    child = context.Process(target=_perform, args=[other_end], daemon=True)
    child.start()
    other_end.close()
    try:
        pipe.send((function, arguments, options, on_progress is not None))
        while (news := _news(pipe, check)) is not None:
            if isinstance(news, JobError):
                raise news
            on_progress(*news)
    finally:
        child.kill()
        child.join()
        pipe.close()


def yield_to_pages() -> None:
    """Lowers this process's priority. Call it before starting threads: on Linux only new ones follow."""
    if hasattr(os, "nice"):
        os.nice(10)


def _news(pipe: Connection, check: Callable[[], None]) -> tuple | JobError | None:
    """EOFError means that the child failed or was killed."""
    check()
    while not pipe.poll(CHECK_SECONDS):
        check()
    return pipe.recv()


def _perform(pipe: Connection) -> None:
    yield_to_pages()
    # Ctrl-C reaches the parent too, which ends this process once it has given up the job.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # Before the request is read, since it may hold models.
    django.setup()
    function, arguments, options, reports = pipe.recv()
    if reports:
        options["on_progress"] = lambda *progress: pipe.send(progress)
    try:
        function(*arguments, **options)
    except JobError as error:
        pipe.send(error)
    except Exception as error:
        if is_disk_full(error):
            pipe.send(JobError(FULL_DISK))
        else:
            logger.exception("Work in a child process failed.")
    else:
        pipe.send(None)


def _end_with_parent() -> None:
    """Or it would still be writing when a restarted server takes the job up again."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
