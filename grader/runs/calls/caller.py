"""The job that keeps a slice of one lane's calls in flight.

Each turn of its loop is one short transaction, which stores whatever has finished and claims as many
calls again. No call waits for a slower one, and a crash repeats only the calls that were in flight.
"""

import threading
import time
from collections import Counter
from contextlib import suppress
from queue import Empty, SimpleQueue

from django.db import DatabaseError, InterfaceError, connection, transaction

from grader.disk import FULL_DISK, is_disk_full
from grader.jobs.leases import DATABASE_AWAY, Lease, due_jobs, reconnect
from grader.jobs.models import Queue
from grader.jobs.registry import Later
from grader.judges.interface import JudgeError
from grader.runs.calls.asking import slice_of
from grader.runs.calls.attempts import Attempt
from grader.runs.calls.claiming import claim
from grader.runs.calls.statements import calls_in_flight, hold_lane
from grader.runs.calls.storing import note_model, store
from grader.runs.judging import Judging, judging_of
from grader.runs.models import Call, Lane, Run
from grader.runs.pausing import hasten, pause_runs

IDLE_SECONDS = 0.25
# How soon a change of rubric, model or consent takes hold.
REFRESH_SECONDS = 1
# After this long, the job makes way for another lane's that has found no place.
SHIFT_SECONDS = 30


class Caller:
    def __init__(self, lease: Lease, lane_id: int) -> None:
        self.lease, self.lane_id = lease, lane_id
        self.in_flight: set[int] = set()
        self.finished: list[Attempt] = []
        self.judgings: dict[tuple[int, int], Judging] = {}
        self.models_noted: set[tuple[int, str]] = set()
        self.began = time.monotonic()
        self.refresh_at = 0.0
        self.making_way = False
        self._to_make: SimpleQueue[Attempt | None] = SimpleQueue()
        self._made: SimpleQueue[Attempt] = SimpleQueue()
        self._threads = 0

    def work(self) -> None:
        try:
            while self._turn():
                self._collect()
        finally:
            for _ in range(self._threads):
                self._to_make.put(None)
        if self._is_leaving():
            raise Later

    def _turn(self) -> bool:
        """False once there is nothing in flight and nothing to claim."""
        try:
            if time.monotonic() >= self.refresh_at:
                self._refresh()
            self._start(self._exchange())
        except (DatabaseError, InterfaceError) as error:
            if connection.in_atomic_block or not (isinstance(error, DATABASE_AWAY) or is_disk_full(error)):
                raise
            # The replies were paid for: they are held until the database takes them.
            reconnect()
            if is_disk_full(error):
                with suppress(DatabaseError):
                    pause_runs(Run.objects.filter(lane=self.lane_id), FULL_DISK)
            return not self.lease.stopping.wait(IDLE_SECONDS)
        return bool(self.in_flight)

    def _refresh(self) -> None:
        self.judgings = {}
        runs = Run.objects.filter(lane=self.lane_id, state=Run.State.RUNNING)
        for run in runs.select_related("project"):
            try:
                judging = self.judgings[run.pk, run.turn] = judging_of(run)
            except JudgeError as error:
                pause_runs(runs.filter(pk=run.pk, turn=run.turn), str(error))
            else:
                Lane.objects.filter(pk=self.lane_id).exclude(cap=judging.cap).update(cap=judging.cap)
        if time.monotonic() > self.began + SHIFT_SECONDS:
            self.making_way = self.making_way or due_jobs().filter(queue=Queue.CALLS).exists()
        self.refresh_at = time.monotonic() + REFRESH_SECONDS

    def _exchange(self) -> list[Attempt]:
        token = self.lease.job.token
        ended = {attempt.call.id for attempt in self.finished}
        models = {(made.call.prompt_id, made.reply.model) for made in self.finished if made.reply}
        with transaction.atomic():
            lane = hold_lane(self.lane_id)
            assert lane
            rows = calls_in_flight(lane)
            held = {call_id for call_id, _, holder in rows if holder == token}
            if self.finished:
                store(lane, self.finished, held)
            for prompt_id, model in models - self.models_noted:
                note_model(prompt_id, model)
            # A commit can succeed while its answer is lost, and leave claims that nobody is acting on.
            if strays := held - self.in_flight:
                Call.objects.filter(pk__in=strays).update(state=Call.State.WAITING, claim="")
            freed = held & ended | strays
            by_run = Counter(run_id for call_id, run_id, _ in rows if call_id not in freed)
            places = min(lane.allowed - by_run.total(), slice_of(lane) - len(self.in_flight - ended))
            claimed = claim(lane, token, 0 if self._is_leaving() else places, by_run, self.judgings)
            busy = {attempt.run_id for attempt in claimed}.union(by_run)
            for run_id in {attempt.run_id for attempt in self.finished} - busy:
                hasten(run_id)
            if models and not self.models_noted:
                # Calls are being answered, so whatever ended this job before was not of their making.
                self.lease.row.update(attempts=0)
        self.in_flight -= ended
        self.finished = []
        self.models_noted |= models
        return claimed

    def _is_leaving(self) -> bool:
        return self.making_way or self.lease.lost or self.lease.stopping.is_set()

    def _start(self, attempts: list[Attempt]) -> None:
        for attempt in attempts:
            self.in_flight.add(attempt.call.id)
            self._to_make.put(attempt)
        while self._threads < len(self.in_flight):
            # Not an executor: the process could not exit while one of its calls hung.
            threading.Thread(target=self._make_calls, name="call", daemon=True).start()
            self._threads += 1

    def _make_calls(self) -> None:
        while attempt := self._to_make.get():
            attempt.make()
            self._made.put(attempt)

    def _collect(self) -> None:
        with suppress(Empty):
            self.finished.append(self._made.get(timeout=IDLE_SECONDS))
            while True:
                self.finished.append(self._made.get_nowait())
