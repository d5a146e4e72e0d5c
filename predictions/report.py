"""What a fit says of itself, from its held-out estimates of the marks."""

from typing import Any

import numpy as np

from predictions.arrays import known_mean
from predictions.calibration.estimator import VIEWS, Estimator, total_shares, with_total
from predictions.calibration.estimator_fitting import HeldOut
from predictions.calibration.inputs import Inputs
from predictions.calibration.priors import View
from predictions.labels import Labels
from predictions.metrics import calibrated_errors, ccc, nmse
from predictions.model import Model

# With fewer marks nothing is said about which evidence helps.
FEWEST_MARKS = 10
# Evidence helps if it removes this share of the squared error.
HELPFUL = 0.02
# A judge that shows no such gain is said to add nothing once this one is unlikely. The encoder is held to
# HELPFUL, because it then stops reading.
JUDGE_GAIN = 0.05
# A further rollout is bought if it is expected to explain this share of the scores' variance.
WORTH_A_CALL = 0.03
PAPER_ROLLOUTS = 3
MORE_MARKS = (5, 10, 20)


def describe(
    model: Model, marked: Inputs, labels: Labels, held_out: HeldOut, scores: np.ndarray, paper: bool
) -> dict[str, Any]:
    """`scores` are the marked items' own. Marks that shaped the judge's prompt count in no error."""
    rubric = model.rubric
    fair = np.where(labels.shaped[:, None], np.nan, labels.units)
    stages = _baselines(marked, fair, rubric.task_kind.mirrored) | held_out.stages | {"final": scores}
    stages = {name: with_total(rubric, means) for name, means in stages.items()}
    marks = with_total(rubric, fair)
    variance = model.estimator.with_total(held_out.final).variance
    learnable = _learnable(model.estimator, held_out)
    parts = [
        {
            "marks": int(np.sum(~np.isnan(marks[:, scale]))),
            "stages": {
                name: figures
                for name, means in stages.items()
                if (figures := _figures(marks[:, scale], means[:, scale], bins.scale.span))
            },
            "more_marks": _more_marks(variance[:, scale], learnable[scale], bins.scale.span),
        }
        for scale, bins in enumerate(model.bins)
    ]
    encoder = "+encoder" if "measures+encoder" in stages else ""
    judge = "judge" if "judge" in stages else "measures"
    return {
        "method": "paper" if paper else "grader",
        "calibrated": len(labels) > 0,
        "marks": len(labels),
        "useful_rollouts": PAPER_ROLLOUTS if paper else _useful_rollouts(model.estimator, held_out),
        "judge_helps": _helps(marks, stages, "judge" + encoder, "measures" + encoder, JUDGE_GAIN),
        "encoder_helps": _helps(marks, stages, judge + "+encoder", judge, HELPFUL),
        "total": parts[-1],
        "criteria": dict(zip(rubric.names, parts, strict=False)),
    }


def add_unused_judge(report: dict[str, Any], judged_report: dict[str, Any]) -> dict[str, Any]:
    """Adds to the `report` of a fit without the judge what `judged_report` measured of that judge."""
    parts, judged_parts = ([each["total"], *each["criteria"].values()] for each in (report, judged_report))
    for part, judged_part in zip(parts, judged_parts, strict=True):
        part["stages"] = judged_part["stages"] | part["stages"]
    return report | {"judge_helps": judged_report["judge_helps"], "judge_unused": True}


def _baselines(marked: Inputs, marks: np.ndarray, mirrored: bool) -> dict[str, np.ndarray]:
    """Held-out estimates from the average mark, from length alone, and from the judge alone."""
    average, length, calibrated = np.full((3, *marks.shape), np.nan)
    for criterion, own in enumerate(marks.T):
        rows = ~np.isnan(own)
        if rows.sum() < 3:
            continue
        average[rows, criterion] = 0 if mirrored else (own[rows].sum() - own[rows]) / (rows.sum() - 1)
        sizes = marked.plain[rows, 0]
        # The errors of a line whose slope is pulled toward 0: that of length plus the mark, toward 1.
        length[rows, criterion] = own[rows] + calibrated_errors(sizes, own[rows] + sizes, mirrored=mirrored)
        judge = marked.raw_judge[:, criterion]
        rows &= ~np.isnan(judge)
        calibrated[rows, criterion] = own[rows] + calibrated_errors(judge[rows], own[rows], mirrored=mirrored)
    return {"average": average, "length": length, "raw-judge": marked.raw_judge, "judge-alone": calibrated}


def _figures(marks: np.ndarray, means: np.ndarray, span: float) -> dict[str, float | None]:
    rows = ~np.isnan(marks + means)
    if not rows.any():
        return {}
    human, predicted = marks[rows], np.clip(means[rows], -0.5, 0.5)
    rmse = span * np.sqrt(np.mean((human - predicted) ** 2))
    figures = {"rmse": rmse, "ccc": ccc(human, predicted), "nmse": nmse(human, predicted)}
    return {name: None if np.isnan(value) else round(float(value), 4) for name, value in figures.items()}


def _helps(
    marks: np.ndarray, stages: dict[str, np.ndarray], with_it: str, without: str, unlikely: float
) -> bool | None:
    """False once the held-out errors rule out a gain of `unlikely`; None until they say either."""
    if with_it not in stages:
        return None
    errors = np.array([(stages[name] - marks)[:, :-1] ** 2 for name in (without, with_it)])
    errors = known_mean(np.where(np.isnan(errors.sum(axis=0)), np.nan, errors), 2)
    errors = errors[:, ~np.isnan(errors[0])]
    if errors.shape[1] < FEWEST_MARKS:
        return None
    gains = (errors[0] - errors[1]) / max(errors[0].mean(), 1e-9)
    doubt = gains.std() / np.sqrt(len(gains))
    if gains.mean() > max(HELPFUL, doubt):
        return True
    return False if gains.mean() + doubt < unlikely else None


def _useful_rollouts(estimator: Estimator, held_out: HeldOut) -> int:
    """Averaging rollouts removes the judge's own noise, which matters as far as the score follows it."""
    rubric, habits = estimator.features.rubric, estimator.features.habits
    count = step = 2 if rubric.task_kind.mirrored else 1
    if not len(held_out.final.mean) or not habits.heard.any():
        return count
    view = _fullest_view(estimator)
    slopes = np.array([calibration.slope(view) for calibration in estimator.calibrations])
    variance = held_out.final.mean.var(axis=0) + held_out.final.variance.mean(axis=0)
    at_stake = total_shares(rubric) * (slopes * habits.spread) ** 2 / variance
    while count + step <= habits.usual_count:
        if at_stake @ (habits.reliability(count + step) - habits.reliability(count)) < WORTH_A_CALL * step:
            break
        count += step
    return count


def _fullest_view(estimator: Estimator) -> View:
    return [view for view in VIEWS if view.name in estimator.calibrations[0].lines][-1]


def _learnable(estimator: Estimator, held_out: HeldOut) -> np.ndarray:
    """The share of each scale's variance that comes from having few marks."""
    view = _fullest_view(estimator)
    floors = np.array(
        [own.lines[view.name].floor * own.caution + own.hidden for own in estimator.calibrations]
    )
    variance = held_out.final.variance.sum(axis=0) / max(len(held_out.final.variance), 1)
    shares = np.clip(1 - floors / np.maximum(variance, 1e-9), 0, 1)
    return np.r_[shares, total_shares(estimator.features.rubric) @ shares]


def _more_marks(variance: np.ndarray, learnable: float, span: float) -> dict[str, float]:
    """The root mean squared error expected now ("0") and after so many more marks."""
    count = len(variance)
    if not count:
        return {}
    left = {more: 1 - learnable * more / (count + more) for more in (0, *MORE_MARKS)}
    return {
        str(more): round(float(span * np.sqrt(variance.mean() * share)), 4) for more, share in left.items()
    }
