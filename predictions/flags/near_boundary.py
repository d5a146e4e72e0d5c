"""A total that may well fall on the other side of a grade boundary."""

from typing import Any

import numpy as np

from predictions.flags.base import Flag, Scored, Statistics, Summary
from predictions.outline import rounded
from predictions.rubric import Rubric, short_number

LEAST_CHANCE = 0.3
# With several boundaries nearly every item is near one, so only the likeliest to cross are flagged.
MOST_FLAGGED = 0.15


class NearBoundary(Flag):
    name = "near-boundary"
    label = "Near a grade boundary"
    urgency = 0.1

    def learn(self, project: Scored, marked: np.ndarray) -> Statistics:
        high = np.quantile(_crossing(project).max(axis=1, initial=0), 1 - MOST_FLAGGED)
        return {"limit": np.array(max(high + 1e-9, LEAST_CHANCE))}

    def detect(self, batch: Scored, learned: Statistics) -> np.ndarray:
        return _crossing(batch).max(axis=1, initial=0) > learned["limit"]

    def details(self, batch: Scored) -> dict[str, list[Any]]:
        chances = _crossing(batch)
        likeliest = zip(chances.argmax(axis=1), rounded(chances.max(axis=1), 2), strict=True)
        return {
            "boundary": [{"at": batch.boundaries[index], "chance": chance} for index, chance in likeliest]
        }

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        if not (boundary := summary.get("boundary")):
            return "It could fall on either side of a grade boundary."
        suggested = rubric.total({name: part["level"] for name, part in summary["criteria"].items()}) or 0
        move = "falls below" if suggested >= boundary["at"] else "reaches"
        at = short_number(boundary["at"])
        return f"The chance that it {move} your boundary at {at} is {boundary['chance']:.0%}."


def _crossing(batch: Scored) -> np.ndarray:
    """(items, boundaries): the chance of the side that the suggested levels do not add up to."""
    weights = np.array([criterion.weight for criterion in batch.rubric.criteria])
    suggested = (weights @ [outline.level for outline in batch.criteria.values()]).round(9)
    chances = np.zeros((len(batch.evidence), len(batch.boundaries)))
    for index, boundary in enumerate(batch.boundaries):
        below = batch.total.distribution.cdf(boundary, inclusive=False)
        chances[:, index] = np.where(suggested >= boundary, below, 1 - below)
    return chances
