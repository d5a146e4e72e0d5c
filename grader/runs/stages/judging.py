"""The stages that have the judge score the items."""

from collections.abc import Iterator

from django.db.models import QuerySet

from grader.batches import BATCH_SIZE
from grader.jobs.registry import Later
from grader.projects.marks import teaching_marks
from grader.projects.models import Item
from grader.runs.calls.asking import Wanted, ask
from grader.runs.models import Prompt, Run
from grader.runs.models.calls import CallSet
from grader.runs.plans import LARGE_PROJECT, Rollouts, count_draft_rollouts, rollouts_for
from grader.runs.results import current_fit
from grader.runs.stages.step import POLL_SECONDS, Step

# So many unmarked items go before the marked ones, so that a first draft shows at once.
FIRST_DRAFTS = 5


def ask_first_calls(step: Step) -> None:
    """They are made while the encoder is fetched and reads."""
    if step.run.is_trial:
        return
    enqueue_drafts(step, step.prompt)
    if Run.Stage.APPLY_GUIDANCE not in step.run.stages:
        _ask_everything(step, _plan(step).least)


def enqueue_drafts(step: Step, prompt: Prompt) -> CallSet:
    """Requests one rollout for the first LARGE_PROJECT marked and unmarked items, and returns those calls."""
    marked_items = _marked(step)
    marked, unmarked = (
        list(items.order_by("pk").values_list("pk", "digest")[:LARGE_PROJECT])
        for items in (marked_items, _ready(step).exclude(pk__in=marked_items))
    )
    # The built-in judge's drafts are worth little until the marked work has shown how to read its scores.
    first_count = FIRST_DRAFTS if step.judging.connection else 0
    rows = unmarked[:first_count] + marked + unmarked[first_count:]
    rollouts = count_draft_rollouts(step.judging)
    ask(step.run, prompt, ((*row, rollout) for row in rows for rollout in range(rollouts)))
    return step.run.calls.filter(
        prompt=prompt, item__in=[item_id for item_id, _ in rows], rollout__lt=rollouts
    )


def judge_marked(step: Step) -> None:
    plan = _plan(step)
    if Run.Stage.APPLY_GUIDANCE in step.run.stages and "asked" not in step.run.memo:
        _ask_everything(step, plan.least)
        step.save(memo={"asked": True})
    marked = _marked(step)
    if plan.marked > plan.least and marked.exists() and not step.standing.frozen_fit:
        if "revision" not in step.run.memo:
            step.wait_for(step.run.calls.filter(item__in=marked))
        step.fresh_fit()
    if (useful := _useful(step)) > plan.least:
        _ask_everything(step, useful)


def judge_rest(step: Step) -> None:
    step.wait_for(step.run.calls.all())
    # Items may have been added or replaced meanwhile.
    if _ask_everything(step, _useful(step)):
        raise Later(POLL_SECONDS)


def trial(step: Step) -> None:
    step.wait_for(step.run.calls.all())
    if _ask(step, _marked(step), _plan(step).least):
        raise Later(POLL_SECONDS)


def _plan(step: Step) -> Rollouts:
    return rollouts_for(
        step.judging, step.run.rollouts, step.standing.method, drafts_only=step.run.drafts_only
    )


def _useful(step: Step) -> int:
    return _plan(step).unmarked(step.standing, current_fit(step.project))


def _ask_everything(step: Step, rollouts: int) -> int:
    marked = rollouts if step.standing.frozen_fit else _plan(step).marked
    return _ask(step, _marked(step), marked) + _ask(step, _ready(step), rollouts)


def _marked(step: Step) -> QuerySet[Item]:
    earlier = teaching_marks(step.project).filter(pk__lte=step.run.last_mark_id)
    return Item.objects.filter(pk__in=earlier.values("item"))


def _ready(step: Step) -> QuerySet[Item]:
    return step.project.items.filter(state=Item.State.READY)


def _ask(step: Step, items: QuerySet[Item], rollouts: int) -> int:
    def wanted() -> Iterator[Wanted]:
        after = 0
        while rows := list(
            items.filter(pk__gt=after).order_by("pk").values_list("pk", "digest")[:BATCH_SIZE]
        ):
            step.report(0, 0)
            yield from ((item_id, digest, rollout) for item_id, digest in rows for rollout in range(rollouts))
            after = rows[-1][0]

    return ask(step.run, step.prompt, wanted())
