"""Fitting, and everything that can be done with a fit."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np

from predictions import storage, suggestions
from predictions.calibration.estimator import with_total
from predictions.calibration.estimator_fitting import fit_estimator
from predictions.calibration.features import Features
from predictions.evidence import Evidence, Mark
from predictions.flags import FLAGS, SUSPECT
from predictions.labels import Labels
from predictions.model import Model, fit_model
from predictions.report import add_unused_judge, describe
from predictions.results import Predictions, batches, scored
from predictions.rubric import Rubric

Method = Literal["grader", "paper"]
METHODS = get_args(Method)


@dataclass(frozen=True)
class Fit:
    """All that was learnt. An item gets the same result from it alone or in any batch."""

    model: Model
    boundaries: list[float]
    statistics: dict[str, dict[str, np.ndarray]]
    description: dict[str, Any]

    @property
    def rubric(self) -> Rubric:
        return self.model.rubric

    def predict(self, evidence: Evidence) -> Predictions:
        """An item that was marked when this was fitted is predicted without its own marks."""
        features = self.model.estimator.features
        forecasts = [self.model.forecast(list(part.keys), features.of(part)) for part in batches(evidence)]
        return Predictions(self.model, evidence, forecasts, self.boundaries, self.statistics)

    def report(self) -> dict[str, Any]:
        return deepcopy(self.description)

    def suggest(self, evidence: Evidence, count: int) -> list[str]:
        """The keys of the unmarked items most worth marking, best first."""
        known = set(self.model.marked.keys if self.model.marked else ())
        marked = np.array([key in known for key in evidence.keys], dtype=bool)
        eligible = np.array([not signals & (SUSPECT | {"identical"}) for signals in evidence.signals], bool)
        inputs = self.model.estimator.features.of(evidence)
        totals = with_total(self.rubric, self.model.estimator.predict(inputs).mean)[:, -1]
        rows = suggestions.choose(inputs, totals, marked, eligible, count, self.rubric.task_kind.mirrored)
        return [evidence.keys[row] for row in rows]

    def frozen(self) -> Fit:
        """For another project's items: it holds no item's key or estimate."""
        return replace(self, model=replace(self.model, marked=None))

    def to_bytes(self) -> bytes:
        return storage.dump(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> Fit:
        """Raises ValueError unless the bytes hold a fit that works."""
        try:
            loaded: Fit = storage.load(cls, bytes(data))
            with np.errstate(invalid="raise", divide="raise", over="raise"):
                loaded.predict(loaded._trial_evidence()).summaries()
        except Exception as error:
            raise ValueError("This is not a saved fit, or it is damaged.") from error
        return loaded

    def _trial_evidence(self) -> Evidence:
        """One item for each view of the evidence; the first is a marked one, if there is any."""
        features, marked = self.model.estimator.features, self.model.marked
        shape = (4, len(self.rubric.task_kind.answer_fields))
        rollouts = np.zeros((4, len(self.rubric.criteria), 1))
        rollouts[2:] = np.nan
        states = None
        if features.states:
            states = np.ones((*shape, len(features.states.centre)))
            states[1::2] = np.nan
        keys = [marked.keys[-1] if marked and marked.keys else "", "", "", ""]
        return Evidence(
            keys, rollouts, np.ones((*shape, len(features.plain.centre))), states, [frozenset()] * 4
        )


def fit(
    rubric: Rubric,
    evidence: Evidence,
    marks: Iterable[Mark],
    *,
    method: str = "grader",
    boundaries: Sequence[float] = (),
    weak_judge: bool = False,
) -> Fit:
    """Learns from the marks. `evidence` holds the marked items and a sample of the others.

    `boundaries` are totals at which the grade changes; an item that may fall on either side is flagged.
    With `weak_judge` and any marks, the judge's scores are used only if the held-out errors show that they
    help. Otherwise the priors trust the judge, and it takes many marks to outweigh one that gives noise.
    """
    if method not in METHODS:
        raise ValueError(f"The method must be one of {', '.join(METHODS)}.")
    if not len(evidence):
        raise ValueError("There are no items to learn from.")
    paper, limits = method == "paper", sorted(map(float, boundaries))
    labels = Labels.of(rubric, evidence.keys, marks)
    with_judge = _fit_labels(rubric, evidence, labels, paper, limits)
    if paper or not weak_judge or not len(labels) or with_judge.description["judge_helps"]:
        return with_judge
    unjudged = replace(evidence, rollouts=evidence.rollouts[:, :, :0])
    without_judge = _fit_labels(rubric, unjudged, labels, paper, limits)
    return replace(
        without_judge, description=add_unused_judge(without_judge.report(), with_judge.description)
    )


def _fit_labels(rubric: Rubric, evidence: Evidence, labels: Labels, paper: bool, limits: list[float]) -> Fit:
    features, project = Features.learn(rubric, evidence, labels.rows)
    marked = project.take(labels.rows)
    estimator, held_out = fit_estimator(features, marked, labels, paper)
    model, forecast = fit_model(estimator, held_out, list(evidence.keys), project, labels, paper)
    sample, mask = scored(model, evidence, forecast, limits), np.isin(np.arange(len(evidence)), labels.rows)
    statistics = {name: flag.learn(sample, mask) for name, flag in FLAGS.items()}
    return Fit(
        model,
        limits,
        statistics,
        describe(model, marked, labels, held_out, forecast.scores[labels.rows], paper),
    )
