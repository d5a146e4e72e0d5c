"""Choosing the next calls to make, inside the transaction that holds their lane."""

import time
from collections import Counter
from collections.abc import Mapping

from django.db import transaction

from grader.jobs.models import Job
from grader.runs.budgets import BUDGET_SPENT, affordable
from grader.runs.calls.attempts import Attempt
from grader.runs.calls.statements import claim_calls, due_calls, hold_lane, running_runs
from grader.runs.judging import Judging
from grader.runs.models import Call, Lane, Run
from grader.runs.pausing import pause_runs
from grader.runs.teaching import is_intact


def claim(
    lane: Lane, token: str, places: int, running: Counter[int], judgings: Mapping[tuple[int, int], Judging]
) -> list[Attempt]:
    """Shares the places between the lane's runs: whichever has fewest calls in flight comes first.

    `running` counts those by run. `judgings` is by run and turn; a run that is not in it has to wait.
    """
    if places <= 0 or lane.blocked_until > time.time():
        return []
    runs = [run for run in running_runs(lane) if (run.pk, run.turn) in judgings]
    due = {run.pk: _due(run, places, running[run.pk], judgings[run.pk, run.turn]) for run in runs}
    load, claimed = running.copy(), list[Attempt]()
    while len(claimed) < places and (wanting := [run_id for run_id in due if due[run_id]]):
        run_id = min(wanting, key=load.__getitem__)
        claimed.append(due[run_id].pop(0))
        load[run_id] += 1
    claim_calls([attempt.call.id for attempt in claimed], token)
    return claimed


def free_abandoned_calls() -> None:
    """A call whose job has lost its lease goes back to wait."""
    running = Call.objects.filter(state=Call.State.RUNNING)
    tokens = Job.objects.filter(state=Job.State.RUNNING).values("token")
    for token, lane_id in set(running.exclude(claim__in=tokens).values_list("claim", "run__lane")):
        with transaction.atomic():
            hold_lane(lane_id)
            running.filter(claim=token).update(state=Call.State.WAITING, claim="")


def _due(run: Run, places: int, in_flight: int, judging: Judging) -> list[Attempt]:
    if not (due := due_calls(run, time.time(), places)):
        return []
    count = int(min(places, affordable(run, judging, due) - in_flight))
    if count < 1:
        if not in_flight:
            pause_runs(Run.objects.filter(pk=run.pk), BUDGET_SPENT)
        return []
    attempts = []
    for call in due[:count]:
        # Work that was left out or replaced since the call was asked for must not reach the judge.
        if is_intact(run) if call.brief else call.work:
            attempts.append(Attempt(call, run.pk, judging))
        else:
            Call.objects.filter(pk=call.id).delete()
    return attempts
