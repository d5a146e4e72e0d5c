"""What the flags for leaving the class's subject share."""

from collections.abc import Sequence

import numpy as np

from predictions.flags.base import Flag, Scored, Statistics
from predictions.reading.subject import Subject

# A person has read the marked work, so it is the safer guide once there is this much.
ENOUGH_MARKED = 15
FEWEST_TEXTS = 8
MOST_TEXTS = 300


class Straying(Flag):
    urgency = 1.0

    def learn(self, project: Scored, marked: np.ndarray) -> Statistics:
        evidence = project.evidence
        # Comparisons and worked solutions mostly have a subject each.
        if evidence.words is None or not project.rubric.task_kind.is_prose:
            return {}
        usable = np.all(evidence.words.any(axis=2), axis=1) & np.array(
            [not each for each in evidence.signals]
        )
        if usable.sum() < FEWEST_TEXTS:
            return {}
        trusted = usable & marked if (usable & marked).sum() >= ENOUGH_MARKED else usable
        samples = (_sample(evidence.keys, mask) for mask in (trusted, usable & ~trusted))
        return vars(Subject.learn(*(evidence.words[rows, 0] for rows in samples)))

    def strays(self, batch: Scored, learned: Statistics) -> tuple[np.ndarray, np.ndarray]:
        """Which items leave the subject in part, and which have an answer that is never on it."""
        subject = Subject(**learned) if learned else None
        if subject is None or batch.evidence.words is None:
            nothing = np.zeros(len(batch.evidence), dtype=bool)
            return nothing, nothing
        partly, wholly = subject.strays(batch.evidence.words)
        return partly.max(axis=1), wholly.max(axis=1)


def _sample(keys: Sequence[str], mask: np.ndarray) -> list[int]:
    """Rows chosen by key, so that the order of the items makes no difference."""
    rows = sorted(np.flatnonzero(mask).tolist(), key=keys.__getitem__)
    return rows[:: len(rows) // MOST_TEXTS + 1]
