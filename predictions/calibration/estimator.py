"""From an item's inputs to a mean and a variance for each criterion and for the total."""

from dataclasses import dataclass

import numpy as np

from predictions.calibration.aggregator import Aggregator
from predictions.calibration.calibrator import Estimate, Line
from predictions.calibration.features import Features
from predictions.calibration.inputs import Inputs
from predictions.calibration.priors import View, columns
from predictions.rubric import Rubric

VIEWS = [View(judge, encoder) for judge in (False, True) for encoder in (False, True)]


def total_shares(rubric: Rubric) -> np.ndarray:
    """Each criterion's weight in the total, on the unit scale."""
    spans = np.array([criterion.weight * (criterion.max - criterion.min) for criterion in rubric.criteria])
    return spans / spans.sum()


def with_total(rubric: Rubric, units: np.ndarray) -> np.ndarray:
    """Appends the total to the criteria on axis 1. It is NaN where a counted criterion is."""
    shares = total_shares(rubric)
    total = np.tensordot(units[:, shares > 0], shares[shares > 0], (1, 0))
    return np.concatenate([units, total[:, None]], axis=1)


def is_judged(features: Features, inputs: Inputs, criterion: int) -> np.ndarray:
    """A criterion that the judge never scores borrows its scores for the others."""
    return ~np.isnan(inputs.judge[:, criterion]) if features.habits.heard[criterion] else inputs.heard


@dataclass(frozen=True)
class Calibration:
    """One criterion: a line for each view of the evidence, and the paper's MLP with its `share`.

    A judged item's variance is multiplied by `caution`, and `hidden` is added to every item's.
    """

    criterion: int
    lines: dict[str, Line]
    aggregator: Aggregator | None
    share: float
    caution: float
    hidden: float

    def predict(self, features: Features, inputs: Inputs) -> Estimate:
        mean, variance = np.zeros((2, len(inputs)))
        judged = is_judged(features, inputs, self.criterion) & (View(True, False).name in self.lines)
        for view in VIEWS:
            rows = (judged == view.judge) & (inputs.has_states == view.encoder)
            if rows.any():
                estimate = self.predict_view(features, inputs, view)
                mean[rows], variance[rows] = estimate.mean[rows], estimate.variance[rows]
        aggregated = np.full(len(inputs), np.nan)
        if self.aggregator and judged.any():
            aggregated[judged] = self.aggregator.predict(inputs.rollouts[judged, self.criterion])
        return self.combine(Estimate(mean, variance), aggregated, judged)

    def predict_view(self, features: Features, inputs: Inputs, view: View) -> Estimate:
        groups = columns(inputs, self.criterion, view, features.rubric.task_kind.mirrored)
        estimate = self.lines[view.name].predict(np.hstack(list(groups.values())), inputs.states)
        doubt = self.slope(view) ** 2 * inputs.doubt[:, self.criterion]
        return Estimate(estimate.mean, estimate.variance + doubt)

    def slope(self, view: View) -> float:
        """How far the estimate moves with the judge's score."""
        return float(self.lines[view.name].weights[0]) if view.judge else 0.0

    def combine(self, calibrated: Estimate, aggregated: np.ndarray, judged: np.ndarray) -> Estimate:
        return Estimate(
            calibrated.mean + self.share * np.nan_to_num(aggregated - calibrated.mean),
            calibrated.variance * np.where(judged, self.caution, 1) + self.hidden,
        )


@dataclass(frozen=True)
class Estimator:
    """`correlation` is that of the criteria's errors."""

    features: Features
    calibrations: list[Calibration]
    correlation: np.ndarray

    def predict(self, inputs: Inputs) -> Estimate:
        """(items, criteria)."""
        return stacked([calibration.predict(self.features, inputs) for calibration in self.calibrations])

    def with_total(self, criteria: Estimate) -> Estimate:
        """Criteria err together, so the total's variance is more than the sum of theirs."""
        rubric = self.features.rubric
        sds = np.sqrt(criteria.variance) * total_shares(rubric)
        variance = np.vecdot(sds @ self.correlation, sds)
        return Estimate(with_total(rubric, criteria.mean), np.column_stack([criteria.variance, variance]))


def stacked(estimates: list[Estimate]) -> Estimate:
    return Estimate(
        np.column_stack([estimate.mean for estimate in estimates]),
        np.column_stack([estimate.variance for estimate in estimates]),
    )
