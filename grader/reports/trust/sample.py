"""Which marks may be used to judge the suggestions, each beside the suggestion made without it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.batches import batched
from grader.projects.models import Mark, Project
from grader.reports.measured import Measured
from grader.reports.raters import own_marks
from grader.runs.models import StoredFit
from grader.runs.rollouts import shaped_prompt
from predictions.kinds import Kind, Work


@dataclass(frozen=True)
class Checked:
    mark: Mark
    summary: Mapping[str, Any]
    log_length: float
    extra: Mapping[str, Any]


def counted_marks(project: Project, blind: Mapping[int, Sequence[Mark]]) -> tuple[list[Mark], dict[str, int]]:
    """One mark for each item, and how many items were left out for each reason."""
    shaped = shaped_prompt(project)
    left_out: Counter[str] = Counter()
    counted = []
    for item_id, marks in blind.items():
        if item_id in shaped:
            left_out["shaped"] += 1
        elif marks[0].chosen == Mark.Chosen.FLAGGED:
            left_out["flagged"] += 1
        else:
            counted.append(marks[0])
    marks_given = own_marks(project)
    sighted = marks_given.exclude(item__in=marks_given.filter(blind=True).values("item"))
    left_out["sighted"] = sighted.values("item").distinct().count()
    return counted, dict(left_out)


def with_predictions(fit: StoredFit, marks: Sequence[Mark]) -> list[Checked]:
    """Those whose items have a suggestion for the text that was marked."""
    checked = []
    for batch in batched(marks):
        by_item = {mark.item_id: mark for mark in batch}
        found = fit.predictions.filter(item__in=by_item).select_related("item").order_by("item")
        fields = ("fit", "summary_json", "work_digest", "item__digest", "item__work", "item__extra")
        for prediction in found.only(*fields):
            item = prediction.item
            if prediction.summary and prediction.work_digest == item.digest:
                length = _log_length(fit.rubric.task_kind, item.work)
                checked.append(Checked(by_item[item.pk], prediction.summary, length, item.extra))
    return checked


def scores_of(measured: Measured, sample: Sequence[Checked]) -> tuple[list[Checked], np.ndarray, np.ndarray]:
    """The items marked on this scale, their marks and their suggestions."""
    scored = [(each, mark) for each in sample if (mark := measured.marked(each.mark.scores)) is not None]
    rows = [each for each, _ in scored]
    suggested = [measured.suggested(each.summary) for each in rows]
    return rows, np.array([mark for _, mark in scored], dtype=float), np.array(suggested, dtype=float)


def _log_length(kind: Kind, work: Work) -> float:
    """For a pair, how much longer the first answer is."""
    first, *others = (math.log1p(len(work.get(field, ""))) for field in kind.answer_fields)
    return first - sum(others)
