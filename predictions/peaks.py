"""Finding one peak or two in rows of bars."""

import numpy as np

# A trough is at most this share of the lower peak's height,
TROUGH_DEPTH = 0.6
# and has at least this much probability on each side.
SIDE_PROBABILITY = 0.18


def find_peaks(values: np.ndarray, probs: np.ndarray) -> np.ndarray:
    """(items, 2): where the lower and the upper peak stand; the same value twice for a single peak."""
    probs = probs.round(10)
    below = np.cumsum(probs, axis=1) - probs
    above = 1 - below - probs
    highest_below = np.maximum.accumulate(probs, axis=1)
    highest_above = np.maximum.accumulate(probs[:, ::-1], axis=1)[:, ::-1]
    depth = probs / np.maximum(np.minimum(highest_below, highest_above), 1e-10)
    troughs = (depth <= TROUGH_DEPTH) & (np.minimum(below, above) >= SIDE_PROBABILITY)
    split = np.argmin(np.where(troughs, depth, np.inf), axis=1)[:, None]
    single = ~troughs.any(axis=1, keepdims=True)
    columns = np.arange(len(values))
    sides = [single | (columns < split), single | (columns > split)]
    return np.column_stack([_summit(values, np.where(side, probs, -1)) for side in sides])


def _summit(values: np.ndarray, probs: np.ndarray) -> np.ndarray:
    """The middle of a flat top, so that a mirrored distribution has a mirrored peak."""
    top = probs == probs.max(axis=1, keepdims=True)
    return top @ values / top.sum(axis=1)
