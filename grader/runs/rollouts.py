"""Reading the ledger: what the judge has said of items' present text, under the prompt in use."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db.models import F, QuerySet

from grader.batches import batched
from grader.projects.models import Project
from grader.runs.models import Call, Prompt, Run
from grader.runs.models.calls import judgement_from
from predictions.judgement import Judgement


def scoring_run(project: Project) -> Run | None:
    """The run whose prompt the project's scores rest on."""
    return project.runs.filter(is_trial=False).select_related("prompt").order_by("pk").last()


def current_prompt(project: Project) -> Prompt | None:
    """None when no judge was called, or the rubric has changed since."""
    return _prompt_of(scoring_run(project), project)


def judgements(project: Project, item_ids: Iterable[int]) -> dict[int, list[Judgement]]:
    """In rollout order, for the items that have any. A pair's alternate A first, B first."""
    run = scoring_run(project)
    prompt = _prompt_of(run, project)
    if run is None or prompt is None:
        return {}
    return judgements_under(prompt, item_ids, mirrored=project.rubric.task_kind.mirrored, most=run.rollouts)


def judgements_under(
    prompt: Prompt, item_ids: Iterable[int], *, mirrored: bool, most: int | None = None
) -> dict[int, list[Judgement]]:
    by_rollout: dict[int, dict[int, str]] = defaultdict(dict)
    for calls in _present_calls(prompt, item_ids):
        for item_id, rollout, stored in calls.values_list("item", "rollout", "judgement_json"):
            if stored:
                by_rollout[item_id][rollout] = stored
    usable = {item_id: _in_order(stored, mirrored)[:most] for item_id, stored in by_rollout.items()}
    return {
        item_id: [judgement_from(each) for each in stored] for item_id, stored in usable.items() if stored
    }


def failures(project: Project, item_ids: Iterable[int]) -> dict[int, str]:
    """Why the judge failed, for the items that this left with no usable judgement."""
    prompt = current_prompt(project)
    if prompt is None:
        return {}
    reasons: dict[int, str] = {}
    for calls in _present_calls(prompt, item_ids):
        for item_id, state, error in calls.values_list("item", "state", "error"):
            if state == Call.State.FAILED:
                reasons[item_id] = error
    judged = judgements_under(prompt, reasons, mirrored=project.rubric.task_kind.mirrored)
    return {item_id: reason for item_id, reason in reasons.items() if item_id not in judged}


def raw_replies(project: Project, item_id: int) -> list[Call]:
    """Each has `rollout`, `state`, `model`, `reply` and `error`."""
    prompt = current_prompt(project)
    return list(next(_present_calls(prompt, [item_id])).order_by("rollout")) if prompt else []


def shaped_prompt(project: Project) -> set[int]:
    """The items whose marks the guidance in use was written from."""
    run = scoring_run(project)
    return set(run.version.shaped) if run and run.version and _prompt_of(run, project) else set()


def reported_models(project: Project) -> set[str]:
    """The models that the server said it used for the present scores."""
    prompt = current_prompt(project)
    return set(prompt.reported_models) if prompt else set()


def _prompt_of(run: Run | None, project: Project) -> Prompt | None:
    if run and run.prompt and run.prompt.rubric_fingerprint == project.rubric.fingerprint:
        return run.prompt
    return None


def _present_calls(prompt: Prompt, item_ids: Iterable[int]) -> Iterator[QuerySet[Call]]:
    # Callers pick states out themselves: a filter on the state would lead SQLite to the wrong index.
    for batch in batched(item_ids):
        yield Call.objects.filter(item__in=batch, prompt=prompt, work_digest=F("item__digest"))


def _in_order(by_rollout: dict[int, str], mirrored: bool) -> list[str]:
    rollouts = sorted(by_rollout)
    if mirrored and (len(rollouts) < 2 or rollouts[-1] >= len(rollouts)):
        # One order without the other would pass the judge's taste for a position off as a preference.
        orders = ([rollout for rollout in rollouts if rollout % 2 == side] for side in (0, 1))
        rollouts = [rollout for both in zip(*orders, strict=False) for rollout in both]
    return [by_rollout[rollout] for rollout in rollouts]
