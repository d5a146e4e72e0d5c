"""A comparison's pairs as arrays: all that the verdict reads of them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from grader.batches import pages
from grader.projects.models import Item, Project
from grader.reports.audits import is_identical
from grader.reports.groups import Groups
from grader.reports.measured import Measured
from grader.runs.models import FAILED_PRIORITY, Prediction, StoredFit
from grader.runs.results import current_fit, is_stale, predictions_of
from grader.runs.rollouts import scoring_run
from predictions.arrays import known_mean
from predictions.verdict import pair_features

BOTH_ORDERS = 2
PAIR = np.dtype(
    [
        ("id", "i8"),
        ("length_a", "i8"),
        ("length_b", "i8"),
        ("identical", "?"),
        ("failed", "?"),
        ("flipped", "?"),
    ]
)


@dataclass(frozen=True)
class Pairs:
    """In order of key, so that swapping the two files changes no sum."""

    rows: np.ndarray
    # (pairs, criteria, 2): the judge's mean with A shown first and with B first. NaN where it gave none.
    by_order: np.ndarray
    groups: dict[str, dict[str, list[int]]]
    failures: Counter[str]

    @property
    def drawable(self) -> np.ndarray:
        identical = self.rows["identical"]
        return identical if identical.all() else ~identical

    def judged(self, measured: Measured, order: int | None = None) -> np.ndarray:
        scores = known_mean(self.by_order, 2) if order is None else self.by_order[:, :, order]
        rubric = measured.rubric
        if measured.criterion:
            return scores[:, rubric.names.index(measured.name)]
        weights = np.array([criterion.weight for criterion in rubric.criteria])
        return (scores * weights)[:, weights > 0].sum(axis=1)

    def features(self, measured: Measured) -> np.ndarray:
        return pair_features(self.judged(measured), self.rows["length_a"], self.rows["length_b"])


def read_pairs(project: Project) -> Pairs:
    fit, criteria = current_fit(project), len(project.rubric.criteria)
    fit = None if fit and is_stale(project, fit) else fit
    ready = project.items.filter(state=Item.State.READY).only("project", "key", "digest", "work", "extra")
    groups, failures = Groups(), Counter[str]()
    keys: list[str] = []
    rows, rollouts = [], []
    for items in pages(ready):
        predictions = _predictions(fit, items)
        for item in items:
            found = predictions.get(item.pk) or Prediction(priority=0, rollout_bytes=b"")
            a, b = (len(item.work.get(side, "").strip()) for side in ("answer_a", "answer_b"))
            failed = (
                not (a and b) or found.unjudged or (found.score is None and found.priority == FAILED_PRIORITY)
            )
            if failed:
                failures[_kind_of_failure(a, b)] += 1
            groups.add(len(keys), item.extra)
            keys.append(item.key)
            rows.append((item.pk, a, b, is_identical(item.work), failed, "order-flip" in found.flag_names))
            scores = b"" if failed else found.rollout_bytes
            rollouts.append(np.frombuffer(scores, np.float32).reshape(criteria, -1))
    table = np.array(rows, dtype=PAIR)
    by_order = _means_by_order(project, rollouts, table["identical"])
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=int)
    place = np.argsort(order)
    columns = {
        column: {name: sorted(place[members].tolist()) for name, members in by_name.items()}
        for column, by_name in groups.columns().items()
    }
    return Pairs(table[order], by_order[order], columns, failures)


def _predictions(fit: StoredFit | None, items: list[Item]) -> dict[int, Prediction]:
    digests = {item.pk: item.digest for item in items}
    found = predictions_of(fit).filter(item__in=digests).defer("summary_json", "error")
    return {row.item_id: row for row in found if row.work_digest == digests[row.item_id]}


def _kind_of_failure(length_a: int, length_b: int) -> str:
    if not (length_a and length_b):
        return "a_empty" if length_b else "b_empty" if length_a else "both_empty"
    return "a_longer" if length_a > length_b else "b_longer" if length_b > length_a else "same_length"


def _means_by_order(project: Project, rollouts: list[np.ndarray], identical: np.ndarray) -> np.ndarray:
    widths = [own.shape[1] for own, same in zip(rollouts, identical, strict=True) if own.size and not same]
    run = scoring_run(project)
    # A run judges marked items more often than the rest, and the audit's must be like the rest.
    width = (min if run and run.lane_id is not None else max)(widths, default=0)
    table = np.full((len(rollouts), len(project.rubric.criteria), max(width, BOTH_ORDERS)), np.nan)
    for row, own in zip(table, rollouts, strict=True):
        row[:, : min(own.shape[1], width)] = own[:, :width]
    if widths:
        table[identical] = 0
    return np.stack([known_mean(table[:, :, order::BOTH_ORDERS], 2) for order in range(BOTH_ORDERS)], axis=2)
