"""Storing a group of finished attempts, inside the transaction that holds their lane."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from grader.batches import update_rows
from grader.judges.interface import Action, JudgeError
from grader.runs.calls import throttle
from grader.runs.calls.attempts import Attempt
from grader.runs.calls.hopeless import pause_if_hopeless
from grader.runs.calls.statements import add_to_run, save_lane
from grader.runs.models import Call, Lane, Prompt, Run
from grader.runs.pausing import pause_runs
from predictions.json_codec import encode_json
from predictions.replies import storable

MOST_ATTEMPTS = 3
MOST_SETBACKS = 4
# When no more calls than this are left, nothing else can show that the server is up.
STRAGGLERS = 3


def store(lane: Lane, attempts: Sequence[Attempt], held: Collection[int]) -> None:
    """`held` are the calls that are still this job's. The others were deleted or given away meanwhile."""
    now = time.time()
    answers, failing = [], set()
    for attempt in attempts:
        if attempt.reply:
            throttle.note_answer(lane, now)
        if attempt.call.id not in held:
            continue
        if attempt.error:
            changes = _after_error(lane, attempt, attempt.error, now)
            Call.objects.filter(pk=attempt.call.id).update(claim="", **changes)
            if changes["state"] == Call.State.FAILED:
                failing.add((attempt.run_id, attempt.judging.judge.identity))
        else:
            judgement = encode_json(attempt.judgement.to_dict()).decode() if attempt.judgement else ""
            answers.append((attempt.call.id, Call.State.DONE.value, "", "", "", judgement, *_said(attempt)))
    update_rows(Call, ["state", "claim", "error", "brief", "judgement_json", "model", "reply"], answers)
    for run_id, judge in failing:
        pause_if_hopeless(run_id, judge)
    by_run = defaultdict(list)
    for attempt in attempts:
        by_run[attempt.run_id].append(attempt)
    for run_id, made in by_run.items():
        _count(run_id, made)
    save_lane(lane)


def note_model(prompt_id: int, model: str) -> None:
    prompts = Prompt.objects.filter(pk=prompt_id)
    for reported in prompts.values_list("reported_models", flat=True):
        if storable(model) not in reported:
            prompts.update(reported_models=[*reported, storable(model)])


def _said(attempt: Attempt) -> tuple[str, str]:
    reply = attempt.reply
    return (storable(reply.model)[:255], storable(reply.text)) if reply else ("", "")


def _after_error(lane: Lane, attempt: Attempt, error: JudgeError, now: float) -> dict[str, Any]:
    model, reply = _said(attempt)
    again = {"state": Call.State.WAITING, "error": storable(str(error)), "model": model, "reply": reply}
    failed = {**again, "state": Call.State.FAILED, "brief": ""}
    if error.action == Action.PAUSE:
        pause_runs(Run.objects.filter(pk=attempt.run_id), str(error))
        return again
    if error.action == Action.FAIL:
        return failed
    if not error.overloaded:
        attempts = attempt.call.attempts + 1
        return {**(again if attempts < MOST_ATTEMPTS else failed), "attempts": attempts}

    setbacks = attempt.call.setbacks + 1
    if not error.blameless and _upsets_the_server(lane, attempt):
        if setbacks >= MOST_SETBACKS:
            return failed
    else:
        throttle.note_refusal(lane, error, attempt.began, now)
        if throttle.has_given_up(lane):
            lane.refusals, lane.blocked_until = 0, 0
            left = Call.objects.filter(run=attempt.run_id).open()
            if not error.blameless and not left.filter(troubled_at=0).exists() and _has_worked(attempt):
                # The server scored everything else, and all that is left has failed on it before.
                left.filter(state=Call.State.WAITING).update(state=Call.State.FAILED, brief="")
                return failed
            pause_runs(lane.runs.all(), f"The model server keeps failing. {error}")
    if error.blameless:
        return again
    not_before = now + throttle.backoff(min(setbacks, MOST_SETBACKS))
    troubled_at = attempt.call.troubled_at or now
    return {**again, "setbacks": setbacks, "troubled_at": troubled_at, "not_before": not_before}


def _upsets_the_server(lane: Lane, attempt: Attempt) -> bool:
    """Whether this call fails again and again on a server that answers others."""
    if not attempt.call.troubled_at:
        return False
    if lane.answered_at >= attempt.call.troubled_at:
        return True
    left = Call.objects.filter(run=attempt.run_id).open()
    return left[: STRAGGLERS + 1].count() <= STRAGGLERS and _has_worked(attempt)


def _has_worked(attempt: Attempt) -> bool:
    runs = Run.objects.filter(project__runs=attempt.run_id, judge=attempt.judging.judge.identity)
    return runs.filter(calls_made__gt=0).exists()


def _count(run_id: int, attempts: list[Attempt]) -> None:
    paid = [(attempt, attempt.reply.usage) for attempt in attempts if attempt.reply]
    costs = [attempt.judging.cost(usage) or 0.0 for attempt, usage in paid]
    added = {
        "calls_made": len(paid),
        "call_seconds": sum(attempt.seconds for attempt, _ in paid),
        "input_tokens": sum(usage.input_tokens for _, usage in paid),
        "cached_tokens": sum(usage.cached_tokens for _, usage in paid),
        "output_tokens": sum(usage.output_tokens for _, usage in paid),
        "cost": sum(costs),
    }
    # A reflection is many times dearer than a score, and is weighed against the budget on its own.
    scores = [(cost, usage) for cost, (attempt, usage) in zip(costs, paid, strict=True) if attempt.call.work]
    dearest = {
        "dearest_cost": max((cost for cost, _ in scores), default=0),
        "dearest_tokens": max((usage.input_tokens + usage.output_tokens for _, usage in scores), default=0),
    }
    add_to_run(run_id, added, dearest)
