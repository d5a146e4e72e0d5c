"""What every stage has to work with."""

import time
from functools import cached_property
from typing import Any

from grader.jobs.leases import Lease
from grader.jobs.registry import JobError, Later
from grader.runs.judging import Judging, judging_of
from grader.runs.models import Call, Prompt, Run, Standing, StoredFit
from grader.runs.models.calls import CallSet
from grader.runs.refits import refit_job, request_refit
from grader.runs.results import current_fit

POLL_SECONDS = 1
REPORT_SECONDS = 0.5
# A long stage then goes to the back of the queue, so that other runs get their turn.
TURN_SECONDS = 10


class Superseded(Exception):
    """The run was paused, cancelled, deleted or resumed while this step was under way."""


class Step:
    def __init__(self, lease: Lease, run: Run) -> None:
        self.lease, self.run, self.project = lease, run, run.project
        self.standing = Standing.objects.get(project=self.project)
        self._began = self._reported = time.monotonic()

    @cached_property
    def judging(self) -> Judging:
        return judging_of(self.run)

    @property
    def prompt(self) -> Prompt:
        assert self.run.prompt
        return self.run.prompt

    def save(self, **changes: Any) -> None:
        unchanged = Run.objects.filter(pk=self.run.pk, turn=self.run.turn, state=Run.State.RUNNING)
        if not unchanged.update(**changes):
            raise Superseded
        for name, value in changes.items():
            setattr(self.run, name, value)

    def report(self, done: int, total: int, note: str = "") -> None:
        self.lease.check()
        if time.monotonic() > self._reported + REPORT_SECONDS:
            self.save(done=done, total=total, note=note)
            self._reported = time.monotonic()

    def make_way(self) -> None:
        if time.monotonic() > self._began + TURN_SECONDS:
            raise Later

    def wait_for(self, calls: CallSet, *, later_count: int = 0, note: str = "") -> None:
        """Returns once none of the calls is open. `later_count` more are expected after them."""
        if not calls.open().exists():
            return
        # Naming the states lets an index answer, where the rows with their replies would be read.
        done = calls.filter(state__in=[Call.State.DONE, Call.State.FAILED]).count()
        self.save(done=done, total=done + calls.open().count() + later_count, note=note)
        raise Later(POLL_SECONDS)

    def fresh_fit(self) -> StoredFit:
        """A fit that has seen everything stored before this stage first asked for one."""
        if "revision" not in self.run.memo:
            self.project.touch()
            self.project.refresh_from_db(fields=["revision"])
            request_refit(self.project.pk)
            self.save(memo={**self.run.memo, "revision": self.project.revision})
        job, fit = refit_job(self.project.pk), current_fit(self.project)
        if fit and fit.revision >= self.run.memo["revision"]:
            return fit
        if job and job.error:
            raise JobError(f"The scores could not be worked out. {job.error}")
        if job is None or job.is_finished:
            request_refit(self.project.pk)
        raise Later(POLL_SECONDS)
