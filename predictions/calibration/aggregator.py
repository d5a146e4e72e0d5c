"""The paper's aggregator: a small MLP from an item's rollouts to its score. Predicting needs only numpy."""

from dataclasses import dataclass

import numpy as np

from predictions.arrays import Standard

FOLDS = 5
# Each fold must leave two marks to train on and two to validate on.
FEWEST_MARKS = 5


@dataclass(frozen=True)
class Schedule:
    rate: float
    epochs: int
    batch: int


# Appendix C, but for its rate of 0.0001, at which a hundred marks end far short of convergence.
PAPER = Schedule(rate=0.01, epochs=1000, batch=32)
# As one member among others it must train within a refit.
BRIEF = Schedule(rate=0.05, epochs=40, batch=1024)


@dataclass(frozen=True)
class Aggregator:
    count: int
    mirrored: bool
    inputs: Standard
    centre: float
    spread: float
    layers: list[np.ndarray]

    def predict(self, rollouts: np.ndarray) -> np.ndarray:
        """`rollouts` is (items, rollouts), with at least one in each row."""
        hidden, hidden_bias, output, output_bias = self.layers
        sides = self.inputs(_sides(rollouts, self.count, self.mirrored))
        scores = (np.maximum(sides @ hidden + hidden_bias, 0) @ output + output_bias)[..., 0]
        return self.centre + self.spread * ((scores[0] - scores[1]) / 2 if self.mirrored else scores[0])


def fit_aggregators(
    rollouts: np.ndarray, marks: np.ndarray, count: int, mirrored: bool, schedule: Schedule
) -> tuple[list[Aggregator | None], np.ndarray]:
    """One for each criterion with enough judged marks, and out-of-fold scores shaped like `marks`."""
    usable = ~np.isnan(marks) & ~np.isnan(rollouts).all(axis=2)
    usable &= usable.sum(axis=0) >= FEWEST_MARKS
    aggregators: list[Aggregator | None] = [None] * marks.shape[1]
    held_out = np.full(marks.shape, np.nan)
    if not usable.any():
        return aggregators, held_out
    from predictions.calibration.aggregator_training import Task, train

    plans, tasks = [], []
    for criterion in np.flatnonzero(usable.any(axis=0)):
        rows = np.random.default_rng(0).permutation(np.flatnonzero(usable[:, criterion]))
        sides = _sides(rollouts[rows, criterion], count, mirrored)
        inputs = Standard.of(np.concatenate(sides))
        # The last fold leaves nothing out: it is the one that is kept.
        for fold in range(FOLDS + 1):
            seen = np.arange(len(rows)) % FOLDS != fold
            targets = marks[rows[seen], criterion]
            centre = 0.0 if mirrored else float(targets.mean())
            spread = max(float(np.sqrt(np.mean((targets - centre) ** 2))), 0.01)
            plans.append((criterion, fold, rows[~seen], inputs, centre, spread))
            tasks.append(Task(inputs(sides[:, seen]), (targets - centre) / spread))
    trained = train(tasks, schedule.rate, schedule.epochs, schedule.batch)
    for (criterion, fold, unseen, inputs, centre, spread), layers in zip(plans, trained, strict=True):
        aggregator = Aggregator(count, mirrored, inputs, centre, spread, layers)
        if fold == FOLDS:
            aggregators[criterion] = aggregator
        else:
            held_out[unseen, criterion] = aggregator.predict(rollouts[unseen, criterion])
    return aggregators, held_out


def _sides(rollouts: np.ndarray, count: int, mirrored: bool) -> np.ndarray:
    """(1 or 2, items, inputs). A comparison is also described with its answers swapped."""
    return np.stack([_describe(side, count) for side in ([rollouts, -rollouts] if mirrored else [rollouts])])


def _describe(rollouts: np.ndarray, count: int) -> np.ndarray:
    """The sorted rollouts, resampled to `count`, with their mean, standard deviation, least and greatest."""
    ordered = np.sort(rollouts, axis=1)
    places = (np.sum(~np.isnan(ordered), axis=1, keepdims=True) - 1) * np.linspace(0, 1, count)
    below, above = (np.take_along_axis(ordered, end(places).astype(int), 1) for end in (np.floor, np.ceil))
    statistics = [summary(ordered, axis=1) for summary in (np.nanmean, np.nanstd, np.nanmin, np.nanmax)]
    return np.column_stack([below + (above - below) * (places % 1), *statistics])
