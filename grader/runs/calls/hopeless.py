"""Pausing a run whose judge has never given a usable reply, since going on would only spend more."""

import time

from grader.runs.calls.asking import AFRESH
from grader.runs.models import Call, Run
from grader.runs.pausing import pause_runs

# So many items with unusable replies, which were paid for.
MOST_UNUSABLE = 10
# A refusal is free and comes at once, so many may arrive before the first good reply.
MOST_REFUSED = 500


def pause_if_hopeless(run_id: int, judge: str) -> None:
    """Call it after storing a failure, in the transaction that holds the run's lane."""
    if _has_scored(run_id, judge):
        return
    calls = Call.objects.filter(run=run_id).exclude(item=None)
    failed = calls.filter(state=Call.State.FAILED)
    unusable = failed.exclude(model="", attempts=0)
    if unusable.values("item").distinct().count() < MOST_UNUSABLE and failed.count() < MOST_REFUSED:
        return
    if not calls.filter(state=Call.State.WAITING, attempts=0).exists():
        return
    cause = unusable.values_list("error", flat=True).first() or failed.values_list("error", flat=True)[0]
    reason = f"The judge has failed on every item so far. {cause} Change the model, or resume to try others."
    pause_runs(Run.objects.filter(pk=run_id), reason)
    # To the back of the queue, in case these items were the trouble after all.
    failed.update(**AFRESH | {"not_before": time.time()})


def _has_scored(run_id: int, judge: str) -> bool:
    """In any of the project's runs. Empty work and identical answers are done without a model."""
    done = Call.objects.filter(state=Call.State.DONE, run__project__runs=run_id, prompt__judge=judge)
    return done.exclude(model="").exclude(item=None).exists()
