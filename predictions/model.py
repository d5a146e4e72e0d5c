"""From an item's inputs to logits and scores. Its scales are the criteria, then the total."""

from dataclasses import dataclass, replace

import numpy as np

from predictions.arrays import Standard, known_mean
from predictions.calibration.calibrator import Estimate
from predictions.calibration.estimator import Estimator, stacked, with_total
from predictions.calibration.estimator_fitting import HeldOut
from predictions.calibration.inputs import Inputs
from predictions.distribution import softmax
from predictions.head.bins import Bins
from predictions.head.situations import learn_cues, situations
from predictions.head.strangeness import MarkedWork
from predictions.head.terms import Terms
from predictions.head.training import train_head
from predictions.labels import Labels
from predictions.risk import usual_error
from predictions.rubric import Rubric
from predictions.scales import criterion_scale, total_scale
from predictions.stretch import Stretch


@dataclass(frozen=True)
class Marked:
    """The marked items' estimates and head weights, each from the other marks. It has a row for each key."""

    keys: list[str]
    estimate: Estimate
    heads: list[np.ndarray]


@dataclass(frozen=True)
class Forecast:
    """Small enough to keep for 100,000 items; the bins are derived when they are asked for."""

    logits: list[np.ndarray]
    means: np.ndarray
    scores: np.ndarray
    strangeness: np.ndarray


@dataclass(frozen=True)
class Model:
    """With no `stretch`, as in a draft and in the paper's method, a score is the MLP's or the judge's own."""

    estimator: Estimator
    marked_work: MarkedWork
    cues: Standard
    bins: list[Bins]
    heads: list[np.ndarray]
    marked: Marked | None
    stretch: Stretch | None
    usual_error: float

    @property
    def rubric(self) -> Rubric:
        return self.estimator.features.rubric

    def forecast(self, keys: list[str], inputs: Inputs) -> Forecast:
        estimate = self.estimator.predict(inputs)
        heads = [np.tile(head, (len(inputs), 1)) for head in self.heads]
        strangeness = self.marked_work.strangeness(inputs)
        if self.marked:
            place = {key: index for index, key in enumerate(self.marked.keys)}
            rows = np.flatnonzero([key in place for key in keys])
            places = [place[keys[row]] for row in rows]
            estimate.mean[rows] = self.marked.estimate.mean[places]
            estimate.variance[rows] = self.marked.estimate.variance[places]
            for head, own in zip(heads, self.marked.heads, strict=True):
                head[rows] = own[places]
        parts = zip(
            self.bins,
            situations(self.estimator, self.cues, inputs, estimate, strangeness),
            heads,
            strict=True,
        )
        logits = [Terms.of(bins, situation).logits(weights) for bins, situation, weights in parts]
        if self.stretch:
            scores = self.stretch.scores(inputs.raw_judge, estimate.mean, self.moments(logits))
        else:
            aggregated = np.array([own.aggregator is not None for own in self.estimator.calibrations])
            scores = np.where(aggregated | np.isnan(inputs.raw_judge), estimate.mean, inputs.raw_judge)
        return Forecast(logits, estimate.mean, np.clip(scores, -0.5, 0.5), strangeness)

    def misses(self, forecast: Forecast) -> tuple[np.ndarray, np.ndarray]:
        """For each of the total's cells, its probability and its distance from the score."""
        totals = with_total(self.rubric, forecast.scores)[:, -1:]
        return softmax(forecast.logits[-1]), np.abs(self.bins[-1].centres - totals)

    def moments(self, logits: list[np.ndarray]) -> Estimate:
        estimates = []
        for probs, bins in zip(map(softmax, logits), self.bins, strict=True):
            mean = probs @ bins.centres
            estimates.append(Estimate(mean, probs @ bins.centres**2 - mean**2))
        return stacked(estimates)


def fit_model(
    estimator: Estimator, held_out: HeldOut, keys: list[str], project: Inputs, labels: Labels, paper: bool
) -> tuple[Model, Forecast]:
    """The model, and its forecast for the items that it was given."""
    rubric, marked = estimator.features.rubric, project.take(labels.rows)
    marked_work = MarkedWork.learn(project, marked, rubric.task_kind.mirrored)
    cues = learn_cues(rubric, project, estimator.predict(project))
    seen = situations(estimator, cues, marked, held_out.final, marked_work.strangeness(marked))
    units = with_total(rubric, labels.units)
    scales = [*(criterion_scale(rubric, criterion) for criterion in rubric.criteria), total_scale(rubric)]
    bins = [Bins.from_marks(scale, own[~np.isnan(own)]) for scale, own in zip(scales, units.T, strict=True)]
    fair = np.where(labels.shaped[:, None], np.nan, units)
    heads, heads_without = zip(
        *map(train_head, bins, seen, fair.T, _head_say(estimator, held_out), strict=False), strict=True
    )
    own = Marked([keys[row] for row in labels.rows], held_out.final, list(heads_without))
    model = Model(estimator, marked_work, cues, bins, list(heads), own, stretch=None, usual_error=1)
    forecast = model.forecast(keys, project)
    if len(labels) and not paper:
        moments = model.moments(forecast.logits)
        stretch = Stretch.learn(rubric, forecast.means, moments, len(labels))
        model = replace(model, stretch=stretch)
        forecast = replace(forecast, scores=stretch.scores(project.raw_judge, forecast.means, moments))
    return replace(model, usual_error=usual_error(*model.misses(forecast))), forecast


def _head_say(estimator: Estimator, held_out: HeldOut) -> np.ndarray:
    """For each scale. The head must not take back the width that was added for what the marks cannot show."""
    hidden = np.array([calibration.hidden for calibration in estimator.calibrations])
    visible = (1 - hidden / known_mean(held_out.final.variance, 0, 1)) * (1 - held_out.pooled)
    return with_total(estimator.features.rubric, visible[None])[0] ** 2
