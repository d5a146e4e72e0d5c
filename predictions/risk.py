"""How much an item's score needs a person's eye."""

import numpy as np

# A miss is large from this multiple of the project's usual error: about one error in ten is.
LARGE_MISS = 1.6
# The edge between a large miss and a small one is blurred by this share of its size.
BLUR = 0.1
# On a coarse scale a torn item cannot miss by much, so its expected error also counts, by this much.
ERROR_WEIGHT = 0.1


def usual_error(probs: np.ndarray, misses: np.ndarray) -> float:
    """The root mean square. `misses` is (items, cells): how far the score is from each cell."""
    return float(np.sqrt(np.mean(np.vecdot(probs, misses**2))))


def risk(probs: np.ndarray, misses: np.ndarray, usual: float) -> np.ndarray:
    """From 0 to 1, rising with the chance of a large miss and with the expected squared error."""
    relative = misses / usual
    large = (1 + np.tanh((relative / LARGE_MISS - 1) / (2 * BLUR))) / 2
    weight = np.vecdot(probs, large + ERROR_WEIGHT * relative**2)
    return weight / (1 + weight)
