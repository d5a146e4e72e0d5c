"""What a run would take, before it starts. Nothing here reads more than a few items."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from django.db.models import F

from grader.judges.choice import estimated_usage
from grader.judges.interface import Usage
from grader.projects.models import Item, Project
from grader.runs.judging import Judging, judging_for
from grader.runs.models import Call, Run, Standing, StoredFit
from grader.runs.plans import LARGE_PROJECT, can_evolve, count_draft_rollouts, rollouts_for, would_evolve
from grader.runs.results import current_fit, is_stale
from grader.runs.rollouts import scoring_run
from grader.runs.teaching import marked_count, marked_items, teachers
from grader.runs.versions import current_guidance
from predictions.evolution import ROUNDS, most_calls

ITEMS_SAMPLED = 10
# Rough guesses for an essay on two cores, and for a hosted model. An earlier run replaces the last two.
ENCODER_SECONDS = 0.2
PLAIN_READING_SECONDS = 0.001
BUILT_IN_CALL_SECONDS = 0.6
CONNECTED_CALL_SECONDS = 8
REFLECTION_INPUT_TOKENS = 15_000


@dataclass(frozen=True)
class Estimate:
    # How many items would be scored that are not now.
    items: int
    evolves: bool
    seconds: float
    calls: int = 0
    # If guidance is adopted and the marks show that repeats help, the calls could reach this many.
    most_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # None while the connection's prices are unknown.
    cost: float | None = None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Tally:
    """Counts that take time in a large project, so a page takes each once."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def ready(self) -> int:
        return self.project.items.filter(state=Item.State.READY).count()

    @cached_property
    def marked(self) -> int:
        return marked_count(self.project)


def estimate(
    project: Project,
    *,
    rollouts: int | None = None,
    evolve: bool = True,
    relearn: bool = False,
    drafts_only: bool = False,
    tally: Tally | None = None,
) -> Estimate:
    """Raises JudgeError if the project's model may not be used."""
    judging, fit = judging_for(project), current_fit(project)
    standing = Standing.objects.filter(project=project).first() or Standing()
    tally = tally or Tally(project)
    ready, marked = tally.ready, tally.marked
    unscored = (
        max(ready - fit.counts.get("scored", 0), 0)
        if fit and not is_outdated(project, judging, fit)
        else ready
    )
    reading = unscored * PLAIN_READING_SECONDS
    if standing.use_encoder and (marked or ready <= LARGE_PROJECT):
        reading = unscored * ENCODER_SECONDS
    if judging is None:
        return Estimate(unscored, evolves=False, seconds=reading)

    evolves = not drafts_only and (
        can_evolve(project, standing, judging)
        if relearn
        else evolve and would_evolve(project, standing, judging)
    )
    plan = rollouts_for(judging, rollouts, standing.method, drafts_only=drafts_only)
    # New guidance means scoring everything again.
    afresh = evolves or unscored == ready
    others = ready - marked if afresh else min(unscored, ready - marked)
    fixed = max(marked * plan.marked - (0 if afresh else _calls_on_marked(project)), 0)
    if evolves:
        fixed += most_calls(teachers(project).count(), paper=standing.method == "paper")
    calls = fixed + others * plan.unmarked(standing, fit)
    replaced_drafts = min(others, LARGE_PROJECT) * count_draft_rollouts(judging) if evolves else 0
    each = usage_per_call(project, current_guidance(project))
    usage = Usage(
        input_tokens=calls * each.input_tokens + evolves * ROUNDS * REFLECTION_INPUT_TOKENS,
        output_tokens=calls * each.output_tokens,
    )
    calling = seconds_per_call(judging.lane_id) * (calls / judging.cap + evolves * 3 * ROUNDS)
    return Estimate(
        items=ready if afresh else unscored,
        evolves=evolves,
        seconds=max(calling, reading) if judging.connection else calling + reading,
        calls=calls,
        most_calls=fixed + replaced_drafts + others * plan.marked if marked else calls,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cost=judging.cost(usage),
    )


def is_outdated(project: Project, judging: Judging | None, fit: StoredFit) -> bool:
    """The scores were made with another rubric, judge or guidance than a run would now use."""
    run = scoring_run(project)
    if run is None or is_stale(project, fit) or run.judge != (judging.judge.identity if judging else ""):
        return True
    return run.prompt is not None and run.prompt.guidance != current_guidance(project)


def usage_per_call(project: Project, guidance: str) -> Usage:
    ready = project.items.filter(state=Item.State.READY).only("project", "work", "redacted")
    sample = [*ready.order_by("pk")[:ITEMS_SAMPLED], *ready.order_by("-pk")[:ITEMS_SAMPLED]]
    usages = [estimated_usage(project.rubric, item.model_work, guidance) for item in sample] or [Usage()]
    return Usage(round(fmean(usage.input_tokens for usage in usages)), 0, usages[0].output_tokens)


def seconds_per_call(lane_id: int) -> float:
    earlier = Run.objects.filter(lane=lane_id, calls_made__gt=0).order_by("pk").last()
    if earlier:
        return earlier.call_seconds / earlier.calls_made
    return CONNECTED_CALL_SECONDS if lane_id else BUILT_IN_CALL_SECONDS


def _calls_on_marked(project: Project) -> int:
    run = scoring_run(project)
    calls = Call.objects.filter(item__in=marked_items(project), prompt=run.prompt_id if run else None)
    return calls.filter(work_digest=F("item__digest")).exclude(state=Call.State.FAILED).count()
