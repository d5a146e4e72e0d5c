"""Two neighbouring levels that are about equally likely."""

import numpy as np

from predictions.distribution import MAX_BARS
from predictions.flags.base import Flag, Scored, Statistics, Summary
from predictions.flags.wording import counted_parts
from predictions.rubric import Rubric

# The lesser of the two levels has at least this chance.
LEAST_CHANCE = 0.36
MOST_FLAGGED = 0.12


class Torn(Flag):
    name = "torn"
    label = "Torn between two levels"

    def learn(self, project: Scored, marked: np.ndarray) -> Statistics:
        return {"limit": np.array(max(np.quantile(_closest_call(project), 1 - MOST_FLAGGED), LEAST_CHANCE))}

    def detect(self, batch: Scored, learned: Statistics) -> np.ndarray:
        return _closest_call(batch) > learned["limit"] + 1e-9

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        calls = [
            (min(bars[index : index + 2]), part, levels[index : index + 2], bars[index : index + 2])
            for part in counted_parts(rubric, summary)
            if part.criterion and (levels := part.criterion.values) and len(levels) <= MAX_BARS
            for bars in [part.summary["bars"]]
            for index in range(len(levels) - 1)
        ]
        if not calls:
            return "Torn between two neighbouring scores."
        _, part, pair, chances = max(calls, key=lambda call: call[0])
        low, high = (
            f"{part.label(level)} ({chance:.0%})" for level, chance in zip(pair, chances, strict=True)
        )
        return part.sentence(f"torn between {low} and {high}.")


def _closest_call(batch: Scored) -> np.ndarray:
    """The greatest chance that two neighbouring levels of a counted criterion both reach."""
    stepped = [outline.bars.probs for outline in batch.counted if outline.bars.stepped]
    calls = [np.minimum(probs[:, 1:], probs[:, :-1]).max(axis=1) for probs in stepped]
    return np.max([np.zeros(len(batch.evidence)), *calls], axis=0)
