"""Comparisons in which every pair has a human mark, so that the right answer is known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.graded_sets import GradedSet
from predictions.verdict import pair_features

PAIRS = 2000
REACH = 2


@dataclass(frozen=True)
class Comparison:
    human: np.ndarray
    features: np.ndarray


@dataclass(frozen=True)
class Scenario:
    name: str
    unequal: Comparison
    # The same judge's faults, on two systems whose mean human mark is exactly 0.
    equal: Comparison


# From the human marks, the log of the answers' length ratio and some noise, to the judge's scores.
Judge = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def _fails_where_b_is_long(human: np.ndarray, longer: np.ndarray, noise: np.ndarray) -> np.ndarray:
    return np.where((longer < 0) & (human < 0), np.nan, human + noise)


def _fails_where_b_is_empty(human: np.ndarray, longer: np.ndarray, noise: np.ndarray) -> np.ndarray:
    return np.where(human == REACH, np.nan, human + 0.4 * noise)


# Shares of the marks -2 to 2, for unequal systems and for equal ones.
VARIED = [0.15, 0.3, 0.25, 0.2, 0.1], [0.12, 0.25, 0.26, 0.25, 0.12]
SIMULATIONS: dict[str, tuple[tuple[list[float], list[float]], Judge]] = {
    "judge favours A": (VARIED, lambda human, longer, noise: 0.6 * human + 0.8 + noise),
    "judge favours the longer": (VARIED, lambda human, longer, noise: 0.3 * human + 2 * longer + noise),
    "judge fails on B's wins": (VARIED, _fails_where_b_is_long),
    "B gives no answer to 4%": (
        ([0.06, 0.35, 0.35, 0.2, 0.04], [0.04, 0.28, 0.36, 0.28, 0.04]),
        _fails_where_b_is_empty,
    ),
    "90% ties": (
        ([0.025, 0.045, 0.9, 0.02, 0.01], [0.02, 0.03, 0.9, 0.03, 0.02]),
        lambda human, longer, noise: 0.7 * human + 0.5 * noise,
    ),
    "90% ties, lopsided": (
        ([0.1, 0, 0.9, 0, 0], [0.033, 0, 0.901, 0.066, 0]),
        lambda human, longer, noise: 0.7 * human + 0.5 * noise,
    ),
    "90% ties, judge misses rarely": (
        ([0.07, 0, 0.9, 0, 0.03], [0.05, 0, 0.9, 0, 0.05]),
        lambda human, longer, noise: np.where((human < 0) & (noise > 0), 0, human),
    ),
}


def simulated() -> list[Scenario]:
    return [
        Scenario(name, _simulate(unequal, judge), _simulate(equal, judge))
        for name, ((unequal, equal), judge) in SIMULATIONS.items()
    ]


def recorded(graded: GradedSet) -> list[Scenario]:
    """A real set with its own judge, and with the judge's scores and the lengths dealt out at random."""
    judged = np.nanmean(graded.rollouts, axis=2) @ [criterion.weight for criterion in graded.rubric.criteria]
    a, b = (np.array([len(work[side]) for work in graded.works]) for side in ("answer_a", "answer_b"))
    human = graded.totals
    # Each pair beside its mirror image makes two exactly equal systems.
    columns = [(judged, a, b), (np.r_[judged, -judged], np.r_[a, b], np.r_[b, a])]
    real = [
        Comparison(marks, pair_features(*evidence))
        for marks, evidence in zip([human, np.r_[human, -human]], columns, strict=True)
    ]
    useless = [Comparison(each.human, np.random.default_rng(0).permutation(each.features)) for each in real]
    return [Scenario(graded.name, *real), Scenario(f"{graded.name}, useless evidence", *useless)]


def _simulate(shares: list[float], judge: Judge) -> Comparison:
    random = np.random.default_rng(0)
    human = np.repeat(np.arange(-2.0, 3), np.round(np.array(shares) * PAIRS).astype(int))
    # B writes longer answers, whatever their worth.
    longer = random.normal(-0.3, 0.4, len(human))
    judged = np.clip(np.round(2 * judge(human, longer, random.normal(0, 0.7, len(human)))) / 2, -REACH, REACH)
    return Comparison(human, pair_features(judged, 600 * np.exp(longer), np.full(len(human), 600)))
