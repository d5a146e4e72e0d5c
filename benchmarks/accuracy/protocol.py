"""The protocol: draw some items as the marks, predict the totals of the rest, and average over draws."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.graded_sets import GradedSet
from predictions import BarDistribution, Evidence, Fit, Mark, Rubric, fit
from predictions.arrays import known_mean
from predictions.metrics import ccc, nmse

Figures = dict[str, float]


@dataclass(frozen=True, eq=False)
class Study:
    """One graded set, read once."""

    name: str
    rubric: Rubric
    evidence: Evidence
    marks: list[Mark]
    totals: np.ndarray
    draws: int
    seed: int

    @classmethod
    def of(cls, graded: GradedSet, readings: Path, draws: int, seed: int) -> Study:
        return cls(
            graded.name, graded.rubric, graded.evidence(readings), graded.marks, graded.totals, draws, seed
        )

    @property
    def rollouts(self) -> int:
        return self.evidence.rollouts.shape[2]

    @cached_property
    def judge_totals(self) -> np.ndarray:
        """(items, rollouts). A missing score is the mean of the item's others, or else of all the items'."""
        means = known_mean(self.evidence.rollouts, 2)
        means = np.where(np.isnan(means), known_mean(means, 0, 0), means)
        filled = np.where(np.isnan(self.evidence.rollouts), means[..., None], self.evidence.rollouts)
        return np.array([criterion.weight for criterion in self.rubric.criteria]) @ filled

    def splits(self, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The marked rows and the rest, for each draw."""
        for draw in range(self.draws if count else 1):
            order = np.random.default_rng([self.seed, count, draw]).permutation(len(self.totals))
            yield order[:count], order[count:]

    def fit(self, rows: Iterable[int], method: str = "grader") -> Fit:
        return fit(self.rubric, self.evidence, [self.marks[row] for row in rows], method=method)

    def with_evidence(self, **changes: np.ndarray | None) -> Study:
        return replace(self, evidence=replace(self.evidence, **changes))  # type: ignore[arg-type]

    def assess(self, fitted: Fit, rest: np.ndarray) -> Figures:
        predictions = fitted.predict(self.evidence.take(rest))
        return figures(self.totals[rest], predictions.scores, predictions.total, predictions.priorities)


def figures(human: np.ndarray, scores: np.ndarray, total: BarDistribution, priority: np.ndarray) -> Figures:
    return {
        "ccc": ccc(human, scores),
        "nmse": nmse(human, scores),
        "crps": float(total.crps(human).mean() / human.std()),
        "coverage": float(total.covered(human).mean()),
        "caught": worst_caught(np.abs(human - scores), priority),
    }


def worst_caught(errors: np.ndarray, priority: np.ndarray) -> float:
    """The share of the largest tenth of errors that is in the fifth with the highest priority."""
    shuffle = np.random.default_rng(0)
    # Ties are broken at random, and apart for the two rankings.
    worst, reviewed = (
        np.lexsort((shuffle.random(len(errors)), -ranked))[: round(len(errors) * share)]
        for ranked, share in ((errors, 0.1), (priority, 0.2))
    )
    return float(np.isin(worst, reviewed).mean())


def averaged(runs: Iterable[Figures]) -> Figures:
    listed = list(runs)
    return {name: float(np.mean([run[name] for run in listed])) for name in listed[0]}


@cache
def grader(study: Study, count: int, method: str = "grader") -> Figures:
    return averaged(study.assess(study.fit(marked, method), rest) for marked, rest in study.splits(count))


def raw_judge(study: Study, count: int = 0) -> Figures:
    """The mean of the judge's columns as the score, their histogram as the distribution."""

    def on(rest: np.ndarray) -> Figures:
        totals = study.judge_totals[rest]
        values = np.unique(totals)
        histogram = BarDistribution(values, values, np.mean(totals[..., None] == values, axis=1))
        return figures(study.totals[rest], totals.mean(axis=1), histogram, totals.std(axis=1))

    return averaged(on(rest) for _, rest in study.splits(count))


def print_table(title: str, header: Iterable[str], rows: Mapping[str, Iterable[Any]]) -> None:
    """As Markdown."""
    names = list(header)
    print(f"\n| {title} | {' | '.join(names)} |\n|{'---|' * (len(names) + 1)}")
    for name, cells in rows.items():
        shown = (cell if isinstance(cell, str) else f"{cell:.3f}" for cell in cells)
        print(f"| {name} | {' | '.join(shown)} |", flush=True)
