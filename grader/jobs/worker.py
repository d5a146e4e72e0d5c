"""One process's worker: Celery threads that perform jobs, and timers that keep leases and find work."""

import gc
import logging
import sys
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone

from grader.jobs import leases
from grader.jobs.leases import DATABASE_AWAY, Lease
from grader.jobs.models import LEASE, Heartbeat, Queue
from grader.jobs.queueing import wake, working_here
from grader.jobs.registry import sweeps

logger = logging.getLogger(__name__)

# Each busy place holds one database connection. A place for calls keeps dozens of them in flight.
PLACES = {Queue.FILES: 2, Queue.RUNS: 3, Queue.CALLS: 8, Queue.REFITS: 2}
TICK_SECONDS = 0.5
HEARTBEAT_SECONDS = 3
# A job that has waited this long beside a free place is started without the broker.
BROKER_PATIENCE = timedelta(seconds=5)
STOP_SECONDS = 8
# After each query a thread waits this long for one that is computing. Python's own 5 ms add up.
SWITCH_SECONDS = 0.0005
# With the large libraries loaded, Python's usual 700 makes collecting garbage a quarter of a refit.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


class Worker:
    current: Worker | None = None

    def __init__(self, seat: str) -> None:
        self.seat = seat
        self.stopping = threading.Event()
        self._places = {str(queue): threading.Semaphore(count) for queue, count in PLACES.items()}
        self._leases: set[Lease] = set()
        self._beat_at = self._reap_from = 0.0
        self._database_away = False

    def start(self) -> None:
        from grader.celery import start_consumer

        # No other living worker has this seat, so whatever it holds was left by a crash.
        self._guarded(lambda: leases.free(Q(seat=self.seat)))
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        Worker.current = self
        working_here.set()
        self._stop_consumer = start_consumer(list(self._places), threads=sum(PLACES.values()) + 1)
        # A sweep may have to wait for a lock, and no lease must run out meanwhile.
        self._timers = [
            threading.Thread(target=self._repeat, args=[duty], daemon=True)
            for duty in (self._beat, self._sweep)
        ]
        for timer in self._timers:
            timer.start()

    def stop(self) -> None:
        """Calls in flight get a few seconds to be stored; whatever is left goes back to its queue."""
        self.stopping.set()
        if not self._falls_idle_within(1):
            logger.warning("Stopping within %d seconds, once the work in hand is stored.", STOP_SECONDS - 1)
            self._falls_idle_within(STOP_SECONDS - 1)
        Worker.current = None
        working_here.clear()
        self._stop_consumer()
        self._guarded(lambda: leases.free(Q(seat=self.seat)))
        self._guarded(lambda: Heartbeat.objects.filter(seat=self.seat).delete())

    def work(self, queue: str) -> None:
        """Perform the queue's due jobs, if it has a free place here."""
        if self._places[queue].acquire(blocking=False):
            try:
                self._guarded(lambda: self._perform_due(queue))
            finally:
                self._places[queue].release()
                connection.close()

    def _falls_idle_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self._leases or any(timer.is_alive() for timer in self._timers):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        return True

    def _perform_due(self, queue: str) -> None:
        while not self.stopping.is_set():
            job = leases.claim(leases.due_jobs().filter(queue=queue), self.seat)
            if job is None:
                return
            lease = Lease(job, self.stopping)
            self._leases.add(lease)
            try:
                leases.perform(lease)
            finally:
                self._leases.discard(lease)

    def _repeat(self, duty: Callable[[], None]) -> None:
        while not self.stopping.is_set():
            self._guarded(duty)
            self.stopping.wait(TICK_SECONDS)
        connection.close()

    def _sweep(self) -> None:
        for sweep in (*sweeps(), self._wake_queues):
            self._guarded(sweep)

    def _beat(self) -> None:
        now = time.monotonic()
        due = now - self._beat_at >= HEARTBEAT_SECONDS
        for lease in self._leases.copy():
            if due or lease.progress:
                lease.renew()
        if not due:
            return
        if not Heartbeat.objects.filter(seat=self.seat).update(seen_at=Now()):
            Heartbeat.objects.filter(seen_at__lt=Now() - 10 * LEASE).delete()
            Heartbeat.objects.create(seat=self.seat, seen_at=Now())
        if self._database_away:
            # The other workers were shut out too, and get the time to renew their leases.
            self._database_away, self._reap_from = False, now + 2 * HEARTBEAT_SECONDS
        self._beat_at = now
        if now >= self._reap_from:
            held = [lease.job.token for lease in self._leases.copy()]
            leases.free(Q(lease_until__lt=Now()) & ~Q(token__in=held))

    def _wake_queues(self) -> None:
        overdue = timezone.now() - BROKER_PATIENCE
        for queue, not_before in leases.due_jobs().values_list("queue", "not_before")[:50]:
            if not self._has_place(queue):
                continue
            if not_before < overdue:
                threading.Thread(target=self.work, args=[queue], daemon=True).start()
            else:
                wake(queue)

    def _has_place(self, queue: str) -> bool:
        return sum(lease.job.queue == queue for lease in self._leases.copy()) < PLACES[Queue(queue)]

    def _guarded(self, duty: Callable[[], Any]) -> None:
        try:
            duty()
        except DATABASE_AWAY as error:
            if not self._database_away:
                logger.warning("The database refused (%s); trying again.", type(error).__name__)
            self._database_away = True
            leases.reconnect()
        except Exception:
            logger.exception("A worker's duty failed.")
