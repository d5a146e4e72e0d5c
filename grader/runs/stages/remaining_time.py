"""How long the judge needs for the rest of a run, at the speed that it has shown."""

from grader.runs.estimates import Tally
from grader.runs.models import Call, Evolution, Run
from grader.runs.plans import is_stage_pending, rollouts_for
from grader.runs.stages.step import Step
from grader.runs.teaching import teachers
from predictions import evolution

# A reflection reads and writes more than a scoring call, and nothing else runs meanwhile.
REFLECTION_DURATION_IN_CALLS = 2


def estimate_remaining_seconds(step: Step) -> float | None:
    """None before the first reply. Assumes that no guidance is adopted and no further rollout is useful."""
    run = Run.objects.select_related("lane").get(pk=step.run.pk)
    if run.lane is None or not run.calls_made:
        return None
    call_count, reflection_count = run.calls.open().count(), 0
    if is_stage_pending(run, Run.Stage.APPLY_GUIDANCE):
        call_count += _count_deferred_calls(step)
    if is_stage_pending(run, Run.Stage.EVOLVE):
        search_call_count, reflection_count = _count_search_calls(step)
        call_count += search_call_count
    sequential_calls = call_count / run.lane.allowed + REFLECTION_DURATION_IN_CALLS * reflection_count
    return sequential_calls * run.call_seconds / run.calls_made


def _count_deferred_calls(step: Step) -> int:
    """Scoring calls that enter the ledger only once the guidance is settled."""
    project, run = step.project, step.run
    plan = rollouts_for(step.judging, run.rollouts, step.standing.method)
    tally = Tally(project)
    in_ledger = Call.objects.filter(run__project=project, prompt=run.prompt, evolution=None).count()
    return max(tally.marked * plan.marked + (tally.ready - tally.marked) * plan.least - in_ledger, 0)


def _count_search_calls(step: Step) -> tuple[int, int]:
    """The search's calls that are not yet in the ledger, and its unanswered reflections."""
    if stored := Evolution.objects.filter(run=step.run).first():
        search = evolution.outcome(stored.state)
        return evolution.count_remaining_calls(search), evolution.ROUNDS - search.rounds
    mark_count = teachers(step.project).count()
    call_count = evolution.most_calls(mark_count, paper=step.standing.method == "paper")
    # The search starts from the drafts of the marked items, which are counted already.
    return max(call_count - mark_count, 0), evolution.ROUNDS
