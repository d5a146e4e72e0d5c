"""What the method is given: evidence about items, and people's marks on a few of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Evidence:
    """One row per item. Nothing in a row depends on the other rows.

    `rollouts` is (items, criteria, rollouts) on the rubric's scales, NaN where there is none. For a
    mirrored kind the signs are aligned, and rollouts 0, 2, ... saw A first while 1, 3, ... saw B first.
    `measures` is (items, answers, measures) and `states` is (items, answers, width), with one answer
    for each of the kind's answer fields; `states` is None when the encoder was not used.
    `signals` holds the flags that an item's own text or its judge raised, by name.
    `words` is (items, answers, slots) of hashed words, from which flags tell an item's subject.
    """

    keys: Sequence[str]
    rollouts: np.ndarray
    measures: np.ndarray
    states: np.ndarray | None
    signals: Sequence[frozenset[str]]
    words: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Sequence[int] | np.ndarray) -> Evidence:
        rows = np.asarray(rows, dtype=int)
        return Evidence(
            keys=[self.keys[row] for row in rows],
            rollouts=self.rollouts[rows],
            measures=self.measures[rows],
            states=None if self.states is None else self.states[rows],
            signals=[self.signals[row] for row in rows],
            words=None if self.words is None else self.words[rows],
        )


@dataclass(frozen=True)
class Mark:
    """One person's scores for one item, by criterion name. Criteria may be missing."""

    key: str
    scores: Mapping[str, float]
    # The judge's prompt was tuned on this mark, so its error here flatters the judge.
    shaped_prompt: bool = False
