"""Array steps that the method's parts share."""

from dataclasses import dataclass

import numpy as np

# A measure counts for no more past this many standard deviations, so that no extreme text runs away.
CLIP = 3.0


def known_mean(numbers: np.ndarray, axis: int, default: float | np.ndarray = np.nan) -> np.ndarray:
    """The mean of those that are not NaN, and `default` where all are."""
    known = ~np.isnan(numbers)
    count = known.sum(axis=axis)
    return np.where(count > 0, np.where(known, numbers, 0).sum(axis=axis) / np.maximum(count, 1), default)


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """At most so many of the rows, evenly spaced."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]


@dataclass(frozen=True)
class Standard:
    """Turns each column into standard deviations from its mean. A constant column becomes 0."""

    centre: np.ndarray
    factor: np.ndarray

    @classmethod
    def of(cls, sample: np.ndarray, *, about_zero: bool = False) -> Standard:
        count = max(len(sample), 1)
        centre = np.zeros(sample.shape[1:]) if about_zero else sample.sum(axis=0) / count
        centred = sample - centre
        sd = np.sqrt(np.einsum("ij,ij->j", centred, centred) / count)
        return cls(centre, np.where(sd > 1e-6, 1 / np.maximum(sd, 1e-6), 0))

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        standard = columns - self.centre
        standard *= self.factor
        return np.clip(standard, -CLIP, CLIP, out=standard)
