"""How closely one set of scores follows a person's, each figure with a 95% interval.

The limits are those that ETS's RSMTool highlights when it evaluates an automated grader.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from predictions.distribution import BarDistribution
from predictions.scales import Scale

FEWEST_MARKS = 8
RESAMPLES = 1000
Z = 1.959964

MEETS, MISSES, TOO_FEW = "meets", "misses", "too few marks to tell"
LIMITS = {
    "exact": (0.5, math.inf),
    "adjacent": (0.95, math.inf),
    "ccc": (0.7, math.inf),
    "kappa": (0.7, math.inf),
    "correlation": (0.7, math.inf),
    "standardised_difference": (-0.15, 0.15),
    "group_gap": (-0.1, 0.1),
    "below_ceiling": (-0.1, math.inf),
}


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float


def standing(name: str, figure: Figure | None) -> str:
    """A limit is met or missed only when the whole interval says so."""
    least, most = LIMITS[name]
    if figure and least <= figure.low and figure.high <= most:
        return MEETS
    if figure and (figure.high < least or figure.low > most):
        return MISSES
    return TOO_FEW


def share(hits: float, count: int) -> Figure | None:
    """Wilson's interval."""
    if not count:
        return None
    centre = (hits + Z**2 / 2) / (count + Z**2)
    margin = Z * math.sqrt(hits * (count - hits) / count + Z**2 / 4) / (count + Z**2)
    return Figure(hits / count, max(0, centre - margin), min(1, centre + margin))


def mean(values: np.ndarray, least_sd: float = 0) -> Figure | None:
    """Student's interval. `least_sd` keeps a few values that happen to be equal from looking certain."""
    count = len(values)
    if count < FEWEST_MARKS:
        return None
    centre = float(values.mean())
    margin = _t(count) * max(float(values.std(ddof=1)), least_sd) / math.sqrt(count)
    return Figure(centre, centre - margin, centre + margin)


def typical_error(rmse: float, count: int) -> Figure:
    """The interval for a root mean squared error over so many marks, if the errors are about normal."""
    from scipy.special import chdtri

    low, high = (rmse * math.sqrt(count / chdtri(count, tail)) for tail in (0.025, 0.975))
    return Figure(rmse, low, high)


def difference(first: Figure | None, second: Figure | None) -> Figure | None:
    """The first less the second, taking them as independent (Zou and Donner's recovered variances)."""
    if first is None or second is None:
        return None
    gap = first.value - second.value
    below = math.hypot(first.value - first.low, second.high - second.value)
    above = math.hypot(first.high - first.value, second.value - second.low)
    return Figure(gap, gap - below, gap + above)


def positions(scores: np.ndarray, levels: Sequence[float]) -> np.ndarray:
    """The number of the level nearest to each score."""
    steps = np.asarray(levels)
    return np.searchsorted(steps, Scale(steps[0], steps[-1], steps, mirrored=False).nearest(scores))


def association(human: np.ndarray, other: np.ndarray) -> dict[str, Figure | None]:
    """CCC, Pearson's r and NMSE, with intervals from the Bayesian bootstrap.

    Each interval spans the resamples with and without one imagined mark on which the two agree only by
    chance. Without it, a few perfect matches would be reported as certainly perfect.
    """
    count = len(human)
    if count < FEWEST_MARKS or np.ptp(human) < 1e-9:
        return dict.fromkeys(("ccc", "correlation", "nmse"))
    x, y = human - human.mean(), other - human.mean()
    moments = np.column_stack([x, y, x * x, y * y, x * y])
    observed = moments.mean(axis=0)
    by_chance = np.append(observed[:4], observed[0] * observed[1])
    weights = np.random.default_rng(0).standard_exponential((RESAMPLES, count + 1))
    plain = weights[:, 1:] @ moments / weights[:, 1:].sum(axis=1, keepdims=True)
    doubted = plain + (by_chance - plain) * weights[:, :1] / weights.sum(axis=1, keepdims=True)
    # A bootstrap's spread is too small in a small sample, by about what Student's t makes up for.
    tail = math.erfc(_t(count) * math.sqrt((count + 1) / (count - 1) / 2)) / 2
    values = _from_moments(observed)
    figures: dict[str, Figure | None] = {}
    for name, draws in _from_moments(np.stack([plain, doubted]).T).items():
        ends = np.append(np.quantile(draws, [tail, 1 - tail], axis=0), values[name])
        figures[name] = Figure(float(values[name]), float(ends.min()), float(ends.max()))
    return figures


def agreement(
    human: np.ndarray, other: np.ndarray, levels: Sequence[float] | None
) -> dict[str, Figure | None]:
    """Every figure by name; None where the marks are too few or all alike.

    Differences are `other` less `human`. Exact, adjacent and kappa need `levels`.
    """
    figures = association(human, other)
    spread = float(human.std(ddof=1)) if len(human) > 1 else 0
    least_sd = spread / math.sqrt(max(len(human), 1))
    figures["difference"] = mean(other - human, least_sd)
    figures["standardised_difference"] = mean((other - human) / spread, least_sd / spread) if spread else None
    if levels:
        theirs, ours = positions(human, levels), positions(other, levels)
        apart = np.abs(theirs - ours)
        figures["exact"] = share(int((apart == 0).sum()), len(human))
        figures["adjacent"] = share(int((apart <= 1).sum()), len(human))
        # Quadratic weighted kappa is the CCC of the levels' numbers.
        figures["kappa"] = association(theirs.astype(float), ours.astype(float))["ccc"]
    return figures


def group_gap(human: np.ndarray, other: np.ndarray, members: Sequence[int]) -> Figure | None:
    """The difference of standardised means: above 0, `other` favours these rows more than people do."""
    if np.ptp(human) < 1e-9 or np.ptp(other) < 1e-9:
        return None
    gaps = (other - other.mean()) / other.std(ddof=1) - (human - human.mean()) / human.std(ddof=1)
    return mean(gaps[list(members)], float(gaps.std(ddof=1)))


def explained(scores: np.ndarray, by: np.ndarray) -> Figure | None:
    """The share of the scores' variance that a straight line in `by` accounts for (Fisher's interval)."""
    count = len(scores)
    if count < FEWEST_MARKS or np.ptp(scores) < 1e-9 or np.ptp(by) < 1e-9:
        return None
    r = min(abs(float(np.corrcoef(scores, by)[0, 1])), 1 - 1e-12)
    low, high = (math.tanh(math.atanh(r) + side * Z / math.sqrt(count - 3)) for side in (-1, 1))
    return Figure(r**2, max(low, 0) ** 2, high**2)


def held_by_intervals(bars: np.ndarray, marked: np.ndarray, widths: Sequence[float]) -> list[float]:
    """How many marks fall inside the central interval of each width.

    `bars` is (items, levels) and `marked` each mark's level. A level that straddles an interval's edge
    counts by the share of its probability that lies inside.
    """
    levels = np.arange(bars.shape[1], dtype=float)
    distribution = BarDistribution(levels, levels, bars / bars.sum(axis=1, keepdims=True))
    return [float(distribution.covered(marked, width).sum()) for width in widths]


def _from_moments(moments: np.ndarray) -> dict[str, np.ndarray]:
    x, y, xx, yy, xy = moments
    var_x, var_y, covariance = np.maximum(xx - x * x, 1e-18), np.maximum(yy - y * y, 1e-18), xy - x * y
    return {
        "ccc": 2 * covariance / (var_x + var_y + (x - y) ** 2),
        "correlation": np.clip(covariance / np.sqrt(var_x * var_y), -1, 1),
        "nmse": np.maximum(xx - 2 * xy + yy, 0) / var_x,
    }


def _t(count: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(count - 1, 0.975))
