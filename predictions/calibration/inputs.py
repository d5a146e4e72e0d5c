"""The standardised numbers that the calibrator weighs."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from predictions.arrays import known_mean


@dataclass(frozen=True)
class Inputs:
    """One row per item. For a comparison all but `rollouts` and `doubt` are A's value minus B's.

    `judge` is NaN where the judge gave no score; `doubt` is its variance for want of rollouts.
    `encoded` (the encoder's own measures) and `states` are zero where an item is not `has_states`.
    `echoes` is (items, 2, criteria): the judge's echo without the encoder, and with it.
    """

    rollouts: np.ndarray
    judge: np.ndarray
    doubt: np.ndarray
    plain: np.ndarray
    encoded: np.ndarray
    states: np.ndarray
    has_states: np.ndarray
    echoes: np.ndarray

    def __len__(self) -> int:
        return len(self.judge)

    def take(self, rows: np.ndarray) -> Inputs:
        return Inputs(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})

    def states_if(self, encoder: bool) -> np.ndarray:
        return self.states if encoder else self.states[:, :0]

    @property
    def heard(self) -> np.ndarray:
        """The items that the judge scored on any criterion."""
        return ~np.isnan(self.judge).all(axis=1)

    @cached_property
    def filled_judge(self) -> np.ndarray:
        """A criterion with no score borrows the mean of the others, and an unjudged item is average."""
        return np.where(np.isnan(self.judge), known_mean(self.judge, 1, 0)[:, None], self.judge)

    @cached_property
    def raw_judge(self) -> np.ndarray:
        return known_mean(self.rollouts, 2)
