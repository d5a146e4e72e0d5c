"""What a flag is, and what it may look at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from predictions.evidence import Evidence
from predictions.outline import Outline
from predictions.rubric import Rubric

Summary = Mapping[str, Any]
Statistics = dict[str, np.ndarray]


@dataclass(frozen=True)
class Scored:
    """A batch of items with their predictions. `strangeness` is above 1 for work unlike the marked work."""

    rubric: Rubric
    evidence: Evidence
    total: Outline
    criteria: Mapping[str, Outline]
    strangeness: np.ndarray
    boundaries: Sequence[float]
    risk: np.ndarray

    @property
    def counted(self) -> list[Outline]:
        return [self.criteria[criterion.name] for criterion in self.rubric.criteria if criterion.weight]


class Flag:
    """One reason for a person to look at an item. It is also raised by a signal of the same name."""

    name: str
    label: str
    # Added to the review priority, whose other part, the risk, lies between 0 and 1.
    urgency = 0.0

    def learn(self, project: Scored, marked: np.ndarray) -> Statistics:
        """Numeric arrays to store with the fit, from a sample of the project and its mask of marked rows."""
        return {}

    def detect(self, batch: Scored, learned: Statistics) -> np.ndarray:
        """A mask of flagged rows. A row's answer must not depend on the other rows."""
        return np.zeros(len(batch.evidence), dtype=bool)

    def details(self, batch: Scored) -> dict[str, list[Any]]:
        """More fields for the summaries of flagged items, each with a value for every row."""
        return {}

    def explain(self, rubric: Rubric, summary: Summary) -> str:
        raise NotImplementedError
