"""Evidence that needs no LLM: plain text measures, a local encoder's states, and signs of gaming."""

from predictions.reading.encoder import DEFAULT_ENCODER, Encoder
from predictions.reading.measures import MEASURES
from predictions.reading.reader import RECIPE, Reading, gather, read
from predictions.reading.states import ENCODER_MEASURES, split_states

__all__ = [
    "DEFAULT_ENCODER",
    "ENCODER_MEASURES",
    "MEASURES",
    "RECIPE",
    "Encoder",
    "Reading",
    "gather",
    "read",
    "split_states",
]
