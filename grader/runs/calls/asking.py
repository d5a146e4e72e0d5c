"""Putting calls in the ledger. Asking twice adds nothing, and a call that is done is never made again."""

import math
import time
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, OuterRef

from grader.batches import analyse, analyse_if_undercounted, batched, insert_rows
from grader.digests import short_digest
from grader.jobs.apart import MANY_ITEMS
from grader.jobs.models import Job, Queue
from grader.jobs.queueing import enqueue
from grader.projects.deletion import hold_undeleted
from grader.runs.models import Call, Lane, Prompt, Run
from grader.runs.pausing import pause_runs

CALLS_JOB = "runs.calls"
# One job keeps this many calls in flight, so that a wide lane spreads over several workers.
SLICE = 64
MOST_JOBS_IN_A_LANE = 4
AFRESH = {"state": Call.State.WAITING, "attempts": 0, "setbacks": 0, "not_before": 0, "error": ""}

# An item's id, the digest of its text, and a rollout.
Wanted = tuple[int, str, int]


def prompt_for(run: Run, guidance: str) -> Prompt:
    parts = {"judge": run.judge, "rubric_fingerprint": run.rubric_fingerprint, "guidance": guidance}
    return Prompt.objects.get_or_create(
        project_id=run.project_id, digest=short_digest(parts), defaults=parts
    )[0]


def ask(run: Run, prompt: Prompt, wanted: Iterable[Wanted]) -> int:
    """Gives the number of calls that this added to the run."""
    added = 0
    for batch in batched(wanted):
        calls = Call.objects.filter(prompt=prompt, item__in={item_id for item_id, _, _ in batch})
        columns = calls.values_list("item", "work_digest", "rollout", "pk", "run", "state")
        known = {row[:3]: row[3:] for row in columns}
        missing = [call for call in batch if call not in known]
        found = [known[call] for call in batch if call in known]
        left_over = [pk for pk, run_id, state in found if run_id != run.pk and state != Call.State.DONE]
        if missing or left_over:
            _add(run, prompt, missing, left_over)
            added += len(missing) + len(left_over)
    if added >= MANY_ITEMS:
        analyse(Call)
    else:
        analyse_if_undercounted(Call, added)
    return added


@transaction.atomic
def _add(run: Run, prompt: Prompt, missing: list[Wanted], left_over: list[int]) -> None:
    kept = hold_undeleted({item_id for item_id, _, _ in missing})
    rows = [(run.pk, prompt.pk, Call.State.WAITING.value, *call) for call in missing if call[0] in kept]
    insert_rows(Call, ["run", "prompt", "state", "item", "work_digest", "rollout"], rows)
    taken = Call.objects.filter(pk__in=left_over)
    taken.update(run=run)
    taken.exclude(state__in=[Call.State.RUNNING, Call.State.DONE]).update(**AFRESH)
    transaction.on_commit(send_callers)


def send_callers() -> None:
    """See that every lane with calls to make has the jobs to make them."""
    now = time.time()
    due = Call.objects.filter(state=Call.State.WAITING, run=OuterRef("pk"), not_before__lte=now)
    busy = Run.objects.filter(Exists(due), state=Run.State.RUNNING)
    for lane in Lane.objects.filter(pk__in=busy.values("lane"), blocked_until__lte=now):
        keys = [f"{lane.pk}:{number}" for number in range(math.ceil(lane.allowed / slice_of(lane)))]
        jobs = {job.key: job for job in Job.objects.filter(name=CALLS_JOB, key__in=keys)}
        for key in keys:
            job = jobs.get(key)
            if job is None or job.is_finished:
                enqueue(CALLS_JOB, {"lane_id": lane.pk}, key=key, queue=Queue.CALLS)
            if job and job.state == Job.State.FAILED:
                pause_runs(lane.runs.all(), job.error)


def slice_of(lane: Lane) -> int:
    return max(SLICE, math.ceil(lane.cap / MOST_JOBS_IN_A_LANE))
