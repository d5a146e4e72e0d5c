"""Fits the estimator, and estimates every marked item without its own marks."""

from dataclasses import dataclass, replace

import numpy as np

from predictions.calibration.aggregator import BRIEF, PAPER, fit_aggregators
from predictions.calibration.blind_spots import hidden_variance, pooled_share
from predictions.calibration.calibrator import Estimate, Line, StateBasis, fit_line
from predictions.calibration.estimator import VIEWS, Calibration, Estimator, is_judged, stacked
from predictions.calibration.features import Features
from predictions.calibration.inputs import Inputs
from predictions.calibration.priors import columns, prior
from predictions.calibration.wild_mark import fit_wary_line
from predictions.labels import Labels

# With fewer marks, held-out error cannot show that the paper's MLP helps, and it is not trained.
AGGREGATOR_MARKS = 50
# Before any marks the criteria's errors are expected to correlate this much, with this many marks' weight.
USUAL_CORRELATION = 0.5
USUAL_CORRELATION_MARKS = 8
# How many marks' weight the cautious variance has when the judge's prompt was tuned on some of the marks.
CAUTION_MARKS = 3


@dataclass(frozen=True)
class HeldOut:
    """(marked items, criteria): the final estimates, and the means that each stage alone would give.

    `pooled` is how far each criterion's marks counted together as one.
    """

    final: Estimate
    stages: dict[str, np.ndarray]
    pooled: np.ndarray


def fit_estimator(
    features: Features, marked: Inputs, labels: Labels, paper: bool
) -> tuple[Estimator, HeldOut]:
    wanted = paper | (np.sum(~np.isnan(labels.units), axis=0) >= AGGREGATOR_MARKS)
    aggregators, aggregated = fit_aggregators(
        marked.rollouts,
        np.where(wanted, labels.units, np.nan),
        features.habits.usual_count,
        features.rubric.task_kind.mirrored,
        PAPER if paper else BRIEF,
    )
    stages = {"aggregator": aggregated}
    bases: dict[bytes, StateBasis] = {}
    calibrations, finals = [], []
    pooled = np.array([pooled_share(features, marked, labels, own) for own in range(labels.units.shape[1])])
    for criterion, marks in enumerate(labels.units.T):
        judged, rival = is_judged(features, marked, criterion), aggregated[:, criterion]
        lines, estimates = _fit_views(features, marked, criterion, marks, bases, pooled[criterion])
        for view in (view for view in VIEWS if view.name in lines):
            seen = (judged | (not view.judge)) & (marked.has_states | (not view.encoder))
            means = stages.setdefault(view.name, np.full(labels.units.shape, np.nan))
            means[seen, criterion] = estimates[view.name].mean[seen]
        calibrated = _own_view(estimates, judged, marked.has_states)
        fair = judged & ~labels.shaped & ~np.isnan(marks)
        earned = _aggregator_share(marks[fair], calibrated.mean[fair], rival[fair])
        share = 1.0 if paper else earned * float(1 - pooled[criterion])
        aggregator = aggregators[criterion] if share else None
        calibration = Calibration(
            criterion, lines, aggregator, share, 1.0, hidden_variance(features, marked, labels, criterion)
        )
        if labels.shaped.any() or (paper and aggregator):
            unjudged = _own_view(estimates, np.zeros_like(judged), marked.has_states)
            caution = _caution(marks, calibration.combine(calibrated, rival, judged), unjudged, fair)
            calibration = replace(calibration, caution=caution)
        calibrations.append(calibration)
        finals.append(calibration.combine(calibrated, rival, judged))
    final = stacked(finals)
    errors = (labels.units - final.mean) / np.sqrt(final.variance)
    return Estimator(features, calibrations, _correlation(errors)), HeldOut(final, stages, pooled)


def _fit_views(
    features: Features,
    marked: Inputs,
    criterion: int,
    marks: np.ndarray,
    bases: dict[bytes, StateBasis],
    pooled: float,
) -> tuple[dict[str, Line], dict[str, Estimate]]:
    """Items differ in what evidence they have, so each view of it gets a line of its own."""
    lines, estimates, rows = {}, {}, ~np.isnan(marks)
    for view in VIEWS:
        if (view.judge and not features.habits.heard.any()) or (view.encoder and features.states is None):
            continue
        groups = columns(marked, criterion, view, features.rubric.task_kind.mirrored)
        design = np.hstack(list(groups.values()))
        states = marked.states_if(view.encoder)
        key = rows.tobytes() + bytes([view.encoder])
        if key not in bases:
            bases[key] = StateBasis.of(states[rows])
        guesses = prior(features, groups, criterion, view)
        line, left_out = fit_wary_line(design[rows], bases[key], marks[rows], guesses)
        estimate = line.predict(design, states)
        estimate.mean[rows], estimate.variance[rows] = left_out.mean, left_out.variance
        if pooled:
            average, state, mark = (
                part[rows].mean(axis=0, keepdims=True) for part in (design, states, marks)
            )
            as_one, _ = fit_line(average, StateBasis.of(state), mark, guesses)
            line = line.mixed(as_one, pooled)
            estimate = estimate.mixed(as_one.predict(design, states), pooled)
        lines[view.name], estimates[view.name] = line, estimate
    return lines, estimates


def _own_view(estimates: dict[str, Estimate], judged: np.ndarray, has_states: np.ndarray) -> Estimate:
    mean, variance = np.zeros((2, len(judged)))
    for view in VIEWS:
        rows = (judged == view.judge) & (has_states == view.encoder)
        if rows.any():
            mean[rows], variance[rows] = estimates[view.name].mean[rows], estimates[view.name].variance[rows]
    return Estimate(mean, variance)


def _aggregator_share(marks: np.ndarray, calibrated: np.ndarray, aggregated: np.ndarray) -> float:
    """The blend with the least held-out error, less one standard error."""
    errors, differences = marks - calibrated, aggregated - calibrated
    squares = float(np.nansum(differences**2))
    if squares < 1e-9:
        return 0.0
    standard_error = np.sqrt(np.mean(errors**2) / squares)
    return float(np.clip(np.nansum(errors * differences) / squares - standard_error, 0, 1))


def _caution(marks: np.ndarray, final: Estimate, unjudged: Estimate, fair: np.ndarray) -> float:
    """Sets the width by the marks that the prompt never saw; without any, the judge earns no credit."""
    without_judge = np.mean(unjudged.variance) / np.mean(final.variance)
    surprises = ((marks - final.mean) ** 2 / final.variance)[fair]
    return max(float((CAUTION_MARKS * without_judge + surprises.sum()) / (CAUTION_MARKS + len(surprises))), 1)


def _correlation(errors: np.ndarray) -> np.ndarray:
    known = np.nan_to_num(errors)
    usual = USUAL_CORRELATION + (1 - USUAL_CORRELATION) * np.eye(errors.shape[1])
    covariance = known.T @ known + USUAL_CORRELATION_MARKS * usual
    sds = np.sqrt(np.diag(covariance))
    return covariance / np.outer(sds, sds)
