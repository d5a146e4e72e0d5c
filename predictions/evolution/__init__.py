"""Learns guidance for the judge from marked work: phase 1 of MENTAT, as a pure step.

    state, requests = start(rubric, examples)
    while requests:
        state, requests = step(rubric, examples, state, [answer(request) for request in requests])
    outcome(state).guidance

The state is plain JSON, so whoever makes the calls can store it between steps.
"""

from predictions.evolution.examples import Example
from predictions.evolution.search import Reflect, Score, Search, Status, Version
from predictions.evolution.steps import (
    MIN_MARKS,
    ROUNDS,
    count_remaining_calls,
    most_calls,
    outcome,
    start,
    step,
)

__all__ = [
    "MIN_MARKS",
    "ROUNDS",
    "Example",
    "Reflect",
    "Score",
    "Search",
    "Status",
    "Version",
    "count_remaining_calls",
    "most_calls",
    "outcome",
    "start",
    "step",
]
