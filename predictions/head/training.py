"""The distribution's shape: the calibrator's log density, plus a linear layer trained by cross-entropy."""

from dataclasses import dataclass

import numpy as np

from predictions.arrays import thinned
from predictions.distribution import softmax
from predictions.head.bins import Bins
from predictions.head.situations import Situation
from predictions.head.terms import Terms

# Factors on the prior for the terms that depend on the item. A bolder one is taken only if the marks are
# this much likelier under it, in nats.
BOLDNESS = (1, 5, 20)
CONVINCING = 3.0
NEWTON_STEPS = 25
# Marks times cells. A few dozen weights need no more, and memory grows with it.
MOST_CELLS = 100_000


@dataclass(frozen=True)
class Trained:
    """In units of the prior's standard deviations. `slopes` and `curves` are each mark's derivatives."""

    weights: np.ndarray
    curvature: np.ndarray
    slopes: np.ndarray
    curves: np.ndarray
    log_evidence: float


def train_head(
    bins: Bins, held_out: Situation, marks: np.ndarray, say: float
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and for each mark the weights as they would be without it. NaN marks are passed over.

    `say`, from 0 to 1, scales the whole correction.
    """
    known = thinned(np.flatnonzero(~np.isnan(marks)), MOST_CELLS // len(bins.centres))
    terms, cells = Terms.of(bins, held_out.take(known)), bins.cell_of(marks[known])
    stacked = terms.stacked()
    sds = np.r_[terms.own_sds, terms.shared_sds]
    best = _train(terms.start, stacked * sds, cells, np.zeros(len(sds)))
    last, last_sds = best, sds
    for boldness in BOLDNESS[1:]:
        bolder_sds = np.r_[terms.own_sds * boldness, terms.shared_sds]
        bolder = _train(terms.start, stacked * bolder_sds, cells, last.weights * last_sds / bolder_sds)
        if bolder.log_evidence <= last.log_evidence:
            break
        last, last_sds = bolder, bolder_sds
    if last.log_evidence > best.log_evidence + CONVINCING:
        best, sds = last, last_sds
    # One Newton step from the optimum takes a mark back out.
    without = np.tile(best.weights, (len(marks), 1))
    others = best.curvature - best.curves.mT @ best.curves
    without[known] -= np.linalg.solve(others, best.slopes[..., None])[..., 0]
    return say * best.weights * sds, say * without * sds


def _train(start: np.ndarray, terms: np.ndarray, cells: np.ndarray, weights: np.ndarray) -> Trained:
    """Newton's method on the cross-entropy with a standard normal prior, which is convex."""
    rows = np.arange(len(cells))

    def loss(weights: np.ndarray) -> float:
        chances = softmax(start + terms @ weights)[rows, cells]
        return float(weights @ weights / 2 - np.log(chances + 1e-300).sum())

    for _ in range(NEWTON_STEPS):
        probs = softmax(start + terms @ weights)
        curves = terms - probs[:, None, :] @ terms
        slopes = curves[rows, cells]
        curves *= np.sqrt(probs)[..., None]
        flat = curves.reshape(-1, len(weights))
        curvature = flat.T @ flat + np.eye(len(weights))
        step = np.linalg.solve(curvature, slopes.sum(axis=0) - weights)
        if np.abs(step).max() < 1e-3:
            break
        before = loss(weights)
        while loss(weights + step) > before + 1e-9:
            step /= 2
        weights = weights + step
    return Trained(weights, curvature, slopes, curves, -loss(weights) - np.linalg.slogdet(curvature)[1] / 2)
