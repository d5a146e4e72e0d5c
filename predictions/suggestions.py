"""Which items to mark next: varied first, then by expected gain.

Going by gain or entropy alone picks oddities, and what is learnt from those misleads about the rest.
"""

import numpy as np

from predictions.arrays import thinned
from predictions.calibration.inputs import Inputs

# A larger project is thinned to this many candidates, since each is compared with all the others.
CANDIDATES = 600
BANDS = 20
# Steps of 13 through 20 bands keep any first few of them far apart.
BAND_ORDER = (10 + 13 * np.arange(BANDS)) % BANDS


def choose(
    inputs: Inputs,
    estimates: np.ndarray,
    marked: np.ndarray,
    eligible: np.ndarray,
    count: int,
    mirrored: bool,
) -> list[int]:
    """Each row is from the band of estimates with the fewest marks, and tells most about the other items."""
    open_rows = thinned(np.flatnonzero(eligible & ~marked), max(CANDIDATES, count))
    if not len(open_rows):
        return []
    rows = np.r_[open_rows, thinned(np.flatnonzero(marked), CANDIDATES)]
    places = (np.abs(estimates) if mirrored else estimates)[rows].round(9)
    bands = np.argsort(np.argsort(places, kind="stable")) * BANDS // len(rows)
    taken = marked[rows]
    covariance = _likeness(inputs.take(rows), mirrored)
    known = covariance[taken]
    covariance -= known.T @ np.linalg.solve(known[:, taken] + np.eye(len(known)), known)
    chosen = []
    for _ in range(min(count, len(open_rows))):
        marks = np.bincount(bands[taken], minlength=BANDS)
        band = min((band for band in BAND_ORDER if band in bands[~taken]), key=lambda band: marks[band])
        members = np.flatnonzero((bands == band) & ~taken)
        gains = np.vecdot(covariance[members], covariance[members]) / (covariance[members, members] + 1)
        best = members[np.argmax(gains.round(9))]
        covariance -= np.outer(covariance[best], covariance[best] / (covariance[best, best] + 1))
        taken[best] = True
        chosen.append(int(rows[best]))
    return chosen


def _likeness(inputs: Inputs, mirrored: bool) -> np.ndarray:
    """Each text has length 1 here, so that being odd earns it nothing."""
    texts = inputs.states if inputs.has_states.mean() > 0.9 else inputs.plain
    texts = texts / (np.linalg.norm(texts, axis=1, keepdims=True) + 1e-9)
    return texts @ texts.T + (not mirrored)
