"""Keeping a run within its budget, the calls in flight included."""

import math
from collections.abc import Sequence

from grader.judges.choice import estimated_usage
from grader.runs.calls.statements import DueCall
from grader.runs.judging import Judging
from grader.runs.models import Run
from predictions.json_codec import decode_json

BUDGET_SPENT = "The run has reached its budget. Raise the budget to go on."
# A reply's length cannot be foreseen, so calls go together only if all could be this many times dearer.
HEADROOM = 4


def affordable(run: Run, judging: Judging, due: Sequence[DueCall]) -> float:
    """How many calls may be in flight, with these next. Near the end of the budget they go one at a time."""
    if run.budget is None and run.token_budget is None:
        return math.inf
    _allow_for_the_longest(run, judging, due)
    limits = [(run.budget, run.cost, run.dearest_cost), (run.token_budget, run.tokens, run.dearest_tokens)]
    counts = [
        (budget - spent) // dearest for budget, spent, dearest in limits if budget is not None and dearest
    ]
    if not counts:
        return math.inf
    left = min(counts)
    # The first calls go a few at a time: a model that reasons can cost many times the estimate.
    return min(left, max(left // HEADROOM, 1), 1 + run.calls_made)


def can_afford(run: Run, cost: float | None, tokens: int) -> bool:
    within_cost = run.budget is None or run.cost + (cost or 0) <= run.budget
    return within_cost and (run.token_budget is None or run.tokens + tokens <= run.token_budget)


def _allow_for_the_longest(run: Run, judging: Judging, due: Sequence[DueCall]) -> None:
    """Work that is longer than any so far counts as the dearest call before it is sent."""
    longest = max(due, key=lambda call: len(call.work or ""))
    if not longest.work:
        return
    usage = estimated_usage(judging.rubric, decode_json(longest.work), longest.guidance)
    cost, tokens = judging.cost(usage) or 0, usage.input_tokens + usage.output_tokens
    if cost > run.dearest_cost or tokens > run.dearest_tokens:
        run.dearest_cost, run.dearest_tokens = max(cost, run.dearest_cost), max(tokens, run.dearest_tokens)
        run.save(update_fields=["dearest_cost", "dearest_tokens"])
