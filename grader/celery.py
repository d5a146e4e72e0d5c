"""The Celery app. Its one task carries no work: it tells a worker to look at a queue in the database."""

import threading
from collections.abc import Callable

from celery import Celery
from django.conf import settings

from grader.jobs.worker import Worker

REDIS_OPTIONS = {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}

app = Celery("grader", set_as_current=False, fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://localhost/",
    broker_transport_options=REDIS_OPTIONS if settings.REDIS_URL else {"polling_interval": 0.02},
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
)


@app.task(name="grader.work")
def work(queue: str) -> None:
    if Worker.current:
        Worker.current.work(queue)


def start_consumer(queues: list[str], threads: int) -> Callable[[], None]:
    """Starts Celery's worker in a thread, and gives the function that stops it."""
    from celery.worker import state

    state.should_stop = None
    controller = app.WorkController(
        pool="threads",
        concurrency=threads,
        queues=queues,
        prefetch_multiplier=0,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
    thread = threading.Thread(target=controller.start, name="celery", daemon=True)
    thread.start()

    def stop() -> None:
        # Celery's signal handlers, which only a main thread can have, stop it by this same flag.
        state.should_stop = 0

    return stop
