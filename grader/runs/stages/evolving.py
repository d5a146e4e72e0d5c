"""The stage that searches for guidance, storing the search between its steps."""

from collections import defaultdict

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from grader.jobs.registry import JobError
from grader.judges.interface import Usage
from grader.runs.budgets import BUDGET_SPENT, can_afford
from grader.runs.calls.asking import ask, prompt_for, send_callers
from grader.runs.models import Call, Evolution, EvolutionExample, Prompt, PromptVersion
from grader.runs.models.calls import judgement_from
from grader.runs.stages.step import Step
from grader.runs.teaching import candidates, is_intact
from grader.runs.versions import adopted
from predictions import evolution as searching
from predictions.evolution import Example, Reflect, Score, Search
from predictions.judgement import Judgement
from predictions.prompts import estimate_tokens

REFLECTION_REPLY_TOKENS = 800


def evolve(step: Step) -> None:
    run = step.run
    while True:
        search = Evolution.objects.filter(run=run).first()
        if search and not is_intact(run):
            search.delete()
            search = None
        if search is None:
            finished = _begin(step)
        elif (replies := _replies(step, search)) is None:
            search.delete()
            continue
        else:
            state, requests = searching.step(step.project.rubric, _examples(search), search.state, replies)
            finished = _keep(step, search, state, requests)
        if finished:
            return


def _begin(step: Step) -> bool:
    found = candidates(step.project)
    state, requests = searching.start(
        step.project.rubric,
        [example for _, example in found],
        paper=step.standing.method == "paper",
        room=step.judging.judge.reflection_chars,
    )
    if not requests:
        return True
    used = searching.outcome(state).marks
    with transaction.atomic():
        search = Evolution.objects.create(run=step.run, state=state)
        EvolutionExample.objects.bulk_create(
            EvolutionExample(evolution=search, item=item, work_digest=item.digest, scores=example.scores)
            for item, example in found
            if example.key in used
        )
        return _keep(step, search, state, requests)


def _examples(search: Evolution) -> list[Example]:
    stored = search.examples.select_related("item")
    return [Example(str(example.item_id), example.item.model_work, example.scores) for example in stored]


def _replies(step: Step, search: Evolution) -> list[Judgement | str | None] | None:
    """None when an awaited reflection is gone, and the search has to start again."""
    run = step.run
    digests = dict(search.examples.values_list("item", "work_digest"))
    by_prompt = defaultdict(list)
    for prompt_id, item_id, rollout in search.awaited:
        if item_id:
            by_prompt[prompt_id].append((item_id, digests[item_id], rollout))
    for prompt in Prompt.objects.filter(pk__in=by_prompt):
        ask(run, prompt, by_prompt[prompt.pk])
    state = searching.outcome(search.state)
    rounds = min(state.reflections, searching.ROUNDS)
    note = f"Round {rounds} of {searching.ROUNDS}" if rounds else "Trying the rubric alone"
    finished_drafts = Q(prompt=run.prompt, evolution=None, state__in=[Call.State.DONE, Call.State.FAILED])
    step.wait_for(
        run.calls.exclude(finished_drafts), later_count=searching.count_remaining_calls(state), note=note
    )

    calls = Call.objects.filter(prompt__in=by_prompt, item__in=digests, work_digest=F("item__digest"))
    by_request = {
        (call.prompt_id, call.item_id, call.rollout): call for call in [*calls, *search.reflections.all()]
    }
    answered = [by_request.get(tuple(request)) for request in search.awaited]
    return [_reply(call) for call in answered if call] if all(answered) else None


def _reply(call: Call) -> Judgement | str | None:
    if call.state != Call.State.DONE:
        return None
    if call.item_id is None:
        return call.reply
    return judgement_from(call.judgement_json) if call.judgement_json else None


@transaction.atomic
def _keep(step: Step, search: Evolution, state: dict, requests: list[Score | Reflect]) -> bool:
    """Stores one step of the search. True when it was the last."""
    step.save(note=step.run.note)
    if not requests:
        _conclude(step, search, searching.outcome(state))
        return True
    guidances = {request.guidance for request in requests if isinstance(request, Score)}
    prompts = {guidance: prompt_for(step.run, guidance).pk for guidance in guidances}
    awaited = [
        [prompts[request.guidance], int(request.key), request.rollout]
        if isinstance(request, Score)
        else [_ask_to_reflect(step, search, request).prompt_id, None, request.number]
        for request in requests
    ]
    Evolution.objects.filter(pk=search.pk).update(state=state, awaited=awaited)
    return False


def _ask_to_reflect(step: Step, search: Evolution, request: Reflect) -> Call:
    usage = Usage(input_tokens=estimate_tokens(request.prompt), output_tokens=REFLECTION_REPLY_TOKENS)
    step.run.refresh_from_db(fields=["cost", "input_tokens", "output_tokens"])
    if not can_afford(step.run, step.judging.cost(usage), usage.input_tokens + usage.output_tokens):
        raise JobError(BUDGET_SPENT)
    transaction.on_commit(send_callers)
    return search.reflections.create(
        run=step.run,
        prompt=step.prompt,
        rollout=request.number,
        state=Call.State.WAITING,
        brief=request.prompt,
    )


def _conclude(step: Step, search: Evolution, outcome: Search) -> None:
    run, project = step.run, step.project
    earlier = adopted(project)
    # A person's guidance gives way only to a proven winner, and never if they wrote it during the search.
    theirs = earlier and earlier.origin != PromptVersion.Origin.LEARNED
    adopts = not theirs or (outcome.winner and earlier == run.version)
    stored: dict[int | None, PromptVersion] = {}
    for version in outcome.versions:
        stored[version.number] = project.prompt_versions.create(
            origin=PromptVersion.Origin.LEARNED,
            parent=stored.get(version.parent),
            run=run,
            rubric_fingerprint=run.rubric_fingerprint,
            judge=run.judge,
            outcome=version.model_dump(mode="json", exclude={"guidance", "scores", "reasons"})
            | {"reflections_failed": outcome.reflections > 0 and len(outcome.versions) == 1},
            shaped=[int(key) for key in outcome.training] if version.number else [],
            adopted_at=timezone.now() if adopts and version.number == outcome.winner else None,
            guidance=version.guidance,
        )
    search.delete()
    # The next stage is entered in this same transaction, or a crash here would search all over again.
    following = run.stages[run.stages.index(run.stage) + 1]
    step.save(stage=following)
