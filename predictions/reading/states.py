"""The parts of the one array that the encoder gives for an answer."""

from typing import NamedTuple

import numpy as np

ENCODER_MEASURES = (
    # Fluency and vocabulary together. With few marks, one good direction is learnt sooner than several.
    "command of language",
    "fluency",
    "uncommon words",
    "unknown words",
    "closeness to the question",
    "closeness to the reference",
)


class States(NamedTuple):
    # One number for each of ENCODER_MEASURES.
    measures: np.ndarray
    # The model's upper layers, averaged over tokens.
    style: np.ndarray


def split_states(states: np.ndarray) -> States:
    """Views of the last axis."""
    return States(states[..., : len(ENCODER_MEASURES)], states[..., len(ENCODER_MEASURES) :])
