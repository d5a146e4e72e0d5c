"""The judge's echo: the score that the judge tends to give to texts like this one.

A judge's score is the truth plus noise, and the noise has little to do with the text. So the direction in
which texts vary with the judge, learnt from all the items and no marks, is a good first guess at the
direction in which they vary with a person.
"""

from dataclasses import dataclass

import numpy as np

from predictions.calibration.inputs import Inputs

# The encoder's states together count this many times as much as all the measures together.
STATES_WEIGHT = 2.0


@dataclass(frozen=True)
class Echo:
    """Weights with a column for each criterion. Without the encoder, `states` has no rows."""

    measures: np.ndarray
    states: np.ndarray

    @classmethod
    def learn(cls, project: Inputs, encoder: bool) -> Echo:
        """The first component of partial least squares.

        Its size is set with each item left out of its own echo, so that it fades when the texts say nothing
        about the judge.
        """
        judge = project.filled_judge
        measures, states = _measures(project, encoder), project.states_if(encoder)
        weights = [1 / measures.shape[1], STATES_WEIGHT]
        direction = cls(weights[0] * measures.T @ judge, weights[1] * states.T @ judge)
        own_size = weights[0] * np.vecdot(measures, measures) + weights[1] * np.vecdot(states, states)
        heard = project.heard & (project.has_states | (not encoder))
        echoes = direction(project)[heard]
        from_others = echoes - (own_size[:, None] * judge)[heard]
        spread = np.maximum(np.sum(from_others**2, axis=0), np.sum(echoes**2, axis=0)) + 1e-12
        size = np.maximum(np.sum(from_others * judge[heard], axis=0), 0) / spread
        return cls(direction.measures * size, direction.states * size)

    def __call__(self, inputs: Inputs) -> np.ndarray:
        """(items, criteria)."""
        encoder = len(self.states) > 0
        return _measures(inputs, encoder) @ self.measures + inputs.states_if(encoder) @ self.states


def _measures(inputs: Inputs, encoder: bool) -> np.ndarray:
    return np.hstack([inputs.plain, inputs.encoded]) * inputs.has_states[:, None] if encoder else inputs.plain
