"""Which of two systems people prefer, from evidence on every pair and marks on a random few.

This is prediction-powered inference with leave-one-out cross-fitting. Each audit mark is predicted by a
regression that saw only the other marks, and that regression's total over the unmarked pairs is corrected
by its error on the one left out. Given the others, that one is a uniform draw from the rest, so the
estimate is unbiased however wrong the judge is. Positive means that A is better.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

FIRST_ERROR_RATE = 0.05
# Each extension spends half of what is left of this.
EXTENSIONS_ERROR_RATE = 0.01
FEWEST_MARKS = 10
# The regression's prior on each slope is worth this many marks that say "no relation".
SHRINKAGE = 8.0
NORMAL_KURTOSIS = 3.0
DEALS = 1000
# The column of `pair_features` that says the judge gave no score.
FAILED = 2


@dataclass(frozen=True)
class Population:
    """All that the estimate needs to know of the pairs that the audit was drawn from."""

    size: int
    mean: np.ndarray
    sd: np.ndarray
    # Further pairs known to be ties, which count in the mean and were left out of the draw.
    ties: int = 0

    @classmethod
    def of(cls, features: np.ndarray, ties: int = 0) -> Population:
        return cls(len(features), features.mean(axis=0), features.std(axis=0), ties)


@dataclass(frozen=True)
class Estimate:
    estimate: float
    low: float
    high: float

    @property
    def winner(self) -> str:
        return "a" if self.low > 0 else "b" if self.high < 0 else "undecided"


def error_rate(extensions: int) -> float:
    """What one look may spend: 5% for the first audit, then 0.5%, 0.25% and so on, never 6% in all."""
    return EXTENSIONS_ERROR_RATE / 2**extensions if extensions else FIRST_ERROR_RATE


def pair_features(judged: np.ndarray, length_a: np.ndarray, length_b: np.ndarray) -> np.ndarray:
    """`judged` is the judge's mean total, NaN where it failed.

    A failed pair gets no judge's score: it has an indicator of its own, and the marks say what that means.
    """
    failed = np.isnan(judged)
    longer = np.log1p(length_a) - np.log1p(length_b)
    # Bounded, so that one empty or runaway answer cannot steer the regression.
    return np.column_stack([np.where(failed, 0, judged), np.tanh(2 * longer), failed])


def estimate_preference(
    population: Population, features: np.ndarray, marks: np.ndarray, reach: float, alpha: float
) -> Estimate:
    """The mean of the marks that people would give every pair, on a scale from -`reach` to `reach`.

    `features` and `marks` belong to a simple random sample of `population`.
    """
    centre, errors = _cross_fit(population, features, marks)
    below, above = _margins(population, features, errors, centre, reach, len(marks), alpha)
    share = population.size / (population.size + population.ties)
    low, middle, high = share * np.clip([centre - below, centre, centre + above], -reach, reach)
    return Estimate(float(middle), float(low), float(high))


def marks_to_settle(
    population: Population, features: np.ndarray, marks: np.ndarray, reach: float, alpha: float
) -> int:
    """How many more marks would decide it at `alpha`, if the difference is as large as it now seems."""
    centre, errors = _cross_fit(population, features, marks)

    def settles(count: int) -> bool:
        below, above = _margins(population, features, errors, centre, reach, count, alpha)
        return (below if centre > 0 else above) <= abs(centre)

    return bisect_left(range(len(marks), population.size), True, key=settles)


def false_winner_rate(
    features: np.ndarray,
    marks: np.ndarray,
    reach: float,
) -> float:
    """How often a winner is named when each pair's answers are dealt to the two sides by a coin.

    The sides are then equal by construction, so this is an A-versus-A test on a project's own marks.
    """
    signed = np.arange(features.shape[1]) != FAILED
    mirrored = np.where(signed, -features, features)
    both = Population.of(np.vstack([features, mirrored]))
    endless = Population(10**9, np.where(signed, 0, both.mean), both.sd)
    coins = np.random.default_rng(0).random((DEALS, len(marks))) < 0.5
    winners = sum(
        estimate_preference(
            endless,
            np.where(swapped[:, None], mirrored, features),
            np.where(swapped, -marks, marks),
            reach,
            FIRST_ERROR_RATE,
        ).winner
        != "undecided"
        for swapped in coins
    )
    return winners / DEALS


def _cross_fit(population: Population, features: np.ndarray, marks: np.ndarray) -> tuple[float, np.ndarray]:
    """The estimate, and each mark's error under the regression fitted without it."""
    count, size = len(marks), population.size
    if count == size:
        return float(marks.mean()), np.zeros(count)
    varies = population.sd > 1e-9
    units = population.sd.copy()
    # Standardised, a rare failure would let the one such mark in an audit speak for all of them.
    units[FAILED] = 1
    scaled = (features - population.mean)[:, varies] / units[varies]
    design = np.column_stack([np.ones(count), scaled])
    penalty = np.diag([0.0] + [SHRINKAGE] * scaled.shape[1])
    influence = np.linalg.solve(design.T @ design + penalty, design.T).T
    slopes = marks @ influence
    errors = (marks - design @ slopes) / (1 - (design * influence).sum(axis=1))
    slopes_without = slopes - influence * errors[:, None]
    unmarked = -design.sum(axis=0)
    unmarked[0] += size
    total = marks.sum() + slopes_without.mean(axis=0) @ unmarked + (size - count) * errors.mean()
    return float(total / size), errors


def _margins(
    population: Population,
    features: np.ndarray,
    errors: np.ndarray,
    centre: float,
    reach: float,
    count: int,
    alpha: float,
) -> tuple[float, float]:
    """How far the interval reaches below and above the estimate, with `count` marks that err like these.

    When nearly every mark is a tie, the few others set the variance and a sample easily holds too few of
    them. So, as in Agresti and Coull's interval for a rare event, imagined marks at the scale's end are
    added, in step with how far the errors' kurtosis exceeds a normal curve's.
    """
    from scipy.special import stdtrit

    squares = (errors - errors.mean()) ** 2
    variance = squares.mean()
    kurtosis = (squares**2).mean() / variance**2 if variance > 1e-12 * reach**2 else math.inf
    if not features[:, FAILED].any():
        # The audit met none of the failed pairs, whose marks may all lie at one end.
        variance += population.mean[FAILED] * reach**2
    t = stdtrit(count - 1, 1 - alpha / 2)
    imagined = t**2 * max(0, 1 - NORMAL_KURTOSIS / kurtosis) ** 2
    below, above = (
        t
        * math.sqrt(
            (variance + imagined * max(0, room**2 - variance) / count) * (1 / count - 1 / population.size)
        )
        for room in (reach + centre, reach - centre)
    )
    return below, above
