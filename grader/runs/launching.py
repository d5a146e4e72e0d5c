"""Setting a run going from its first stage. Each skips what is done, and so picks up whatever is new."""

from grader.runs.calls.asking import AFRESH, prompt_for
from grader.runs.calls.statements import hold_lane
from grader.runs.estimates import usage_per_call
from grader.runs.judging import Judging
from grader.runs.models import Call, Evolution, Lane, Run
from grader.runs.pausing import hasten
from grader.runs.plans import count_draft_rollouts, drafts_whole_project, has_unapplied_guidance
from grader.runs.versions import adopted


def launch(run: Run, judging: Judging | None, stages: list[str], rollouts: int | None) -> None:
    """Call it in a transaction that holds the project's row."""
    hold_lane(run.lane_id)
    if run.pk is None:
        run.save()
    before = Run.objects.get(pk=run.pk)
    run.state, run.reason, run.turn, run.finished_at = Run.State.RUNNING, "", before.turn + 1, None
    run.stages, run.stage, run.memo, run.done, run.total, run.note = stages, stages[0], {}, 0, 0, ""
    run.rollouts, run.rubric_fingerprint = rollouts, run.project.rubric.fingerprint
    run.last_mark_id = run.project.marks.order_by("pk").values_list("pk", flat=True).last() or 0
    run.lane, run.judge, run.prompt, run.version, run.remaining_seconds = None, "", None, None, None
    if judging:
        _aim(run, judging, before)
    _drop_what_no_longer_applies(run, before)
    if judging:
        _drop_calls_beyond_drafts(run, count_draft_rollouts(judging))
    # Skipping should end the run soon, so it retries no failure.
    if before.drafts_only or not run.drafts_only:
        run.calls.filter(state=Call.State.FAILED, evolution=None).update(**AFRESH)
    run.save(update_fields={field.name for field in Run._meta.concrete_fields} - Run.TALLIES - {"id"})
    hasten(run.pk)


def _aim(run: Run, judging: Judging, before: Run) -> None:
    run.lane = Lane.objects.get_or_create(pk=judging.lane_id)[0]
    # What slowed an idle lane down is in the past.
    idle = Lane.objects.filter(pk=judging.lane_id).exclude(runs__state=Run.State.RUNNING)
    idle.update(cap=judging.cap, limit=None, refusals=0)
    run.judge, run.version = judging.judge.identity, adopted(run.project)
    is_same_judge = (run.judge, run.rubric_fingerprint) == (before.judge, before.rubric_fingerprint)
    if is_same_judge and has_unapplied_guidance(before):
        # The drafts rest on the earlier guidance until APPLY_GUIDANCE has replaced them.
        run.version = before.version
    run.prompt = prompt_for(run, run.version.guidance if run.version else "")
    usage = usage_per_call(run.project, run.prompt.guidance)
    run.dearest_cost = max(run.dearest_cost, judging.cost(usage) or 0)
    run.dearest_tokens = max(run.dearest_tokens, usage.input_tokens + usage.output_tokens)


def _drop_what_no_longer_applies(run: Run, before: Run) -> None:
    unchanged = (run.lane_id, run.prompt_id, run.rollouts) == (
        before.lane_id,
        before.prompt_id,
        before.rollouts,
    )
    if unchanged and Run.Stage.APPLY_GUIDANCE in run.stages:
        return
    Evolution.objects.filter(run=run).delete()
    unanswered = run.calls.exclude(state=Call.State.DONE)
    (unanswered.exclude(prompt=run.prompt) if unchanged else unanswered).delete()


def _drop_calls_beyond_drafts(run: Run, draft_rollouts: int) -> None:
    calls = run.calls.exclude(item=None).exclude(prompt=run.prompt, rollout__lt=draft_rollouts)
    if run.drafts_only:
        calls.exclude(state=Call.State.DONE).delete()
    elif drafts_whole_project(run):
        # Calls are made in order of id. Their stages request these again, after any new item's draft.
        calls.filter(state=Call.State.WAITING, attempts=0, setbacks=0).delete()
