"""How unlike the marked work an item is."""

from dataclasses import dataclass

import numpy as np

from predictions.calibration.inputs import Inputs

# With fewer marks there is no telling what the marked work is like.
FEWEST_MARKS = 5
# The marked work's variance is pulled toward the whole project's by this many items' worth.
PROJECT_ITEMS = 3
# Multiples of a marked item's usual distance at which an item counts as unlike them.
MEASURES_LIMIT = 6.0
STATES_LIMIT = 2.5
# The variance starts to grow at this strangeness, and at most by this factor.
WIDER_FROM = 0.8
WIDEST = 3.0


@dataclass(frozen=True)
class Cloud:
    """The marked items' centre and variance in some columns, and the distance that counts as far."""

    centre: np.ndarray
    variance: np.ndarray
    far: float

    @classmethod
    def of(cls, marked: np.ndarray, project_variance: np.ndarray, limit: float, mirrored: bool) -> Cloud:
        count = len(marked)
        centre = np.zeros(marked.shape[1]) if mirrored else marked.mean(axis=0)
        squares = (marked - centre) ** 2
        pooled = squares.sum(axis=0) + PROJECT_ITEMS * project_variance + 1e-9
        # Each marked item is measured as a newcomer would be, against the others.
        own = squares * (1 if mirrored else count / (count - 1))
        distances = np.mean(own * (count + PROJECT_ITEMS) / np.maximum(pooled - own, 1e-9), axis=1)
        return cls(centre, pooled / (count + PROJECT_ITEMS), limit * max(float(np.median(distances)), 0.5))

    def strangeness(self, columns: np.ndarray) -> np.ndarray:
        gaps = columns - self.centre
        return np.square(gaps, out=gaps) @ (1 / self.variance) / len(self.centre) / self.far


@dataclass(frozen=True)
class MarkedWork:
    measures: Cloud | None
    states: Cloud | None

    @classmethod
    def learn(cls, project: Inputs, marked: Inputs, mirrored: bool) -> MarkedWork:
        measures = states = None
        if len(marked) >= FEWEST_MARKS:
            measures = Cloud.of(marked.plain, np.mean(project.plain**2, axis=0), MEASURES_LIMIT, mirrored)
        if marked.has_states.sum() >= FEWEST_MARKS:
            variance = np.einsum("ij,ij->j", project.states, project.states) / project.has_states.sum()
            states = Cloud.of(marked.states[marked.has_states], variance, STATES_LIMIT, mirrored)
        return cls(measures, states)

    def strangeness(self, inputs: Inputs) -> np.ndarray:
        """Above 1 for work unlike the marked work."""
        strangeness = self.measures.strangeness(inputs.plain) if self.measures else np.zeros(len(inputs))
        if self.states and inputs.has_states.any():
            strangeness = np.maximum(strangeness, self.states.strangeness(inputs.states) * inputs.has_states)
        return strangeness


def widening(strangeness: np.ndarray) -> np.ndarray:
    """The factor by which the variance grows."""
    return np.clip(strangeness / WIDER_FROM, 1, WIDEST)
