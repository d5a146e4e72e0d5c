"""The class summary's figures. A grade that a person approved is never mixed up with a draft."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from grader.batches import batched
from grader.projects.models import Item, Project
from grader.reports.measured import Measured
from grader.runs.models import Prediction
from grader.runs.results import fit_for_rubric, predictions_of
from predictions.agreement import positions
from predictions.json_codec import decode_json


def class_summary(project: Project) -> dict[str, Any]:
    rubric = project.rubric
    scales = [Measured(rubric, None), *(Measured(rubric, criterion) for criterion in rubric.criteria)]
    approved, drafts = (
        np.array(list(rows), dtype=float).reshape(-1, len(scales))
        for rows in (_approved(project, scales), _drafts(project, scales))
    )
    total, *criteria = (
        _spread(measured, approved[:, column], drafts[:, column]) for column, measured in enumerate(scales)
    )
    items = project.items.exclude(state=Item.State.EXCLUDED).count()
    return {
        "approved": len(approved),
        "drafts": len(drafts),
        "unscored": items - len(approved) - len(drafts),
        "total": total,
        "criteria": sorted(filter(None, criteria), key=lambda criterion: criterion["share"]),
        "bands": _bands(project.boundaries, approved[:, 0], drafts[:, 0]),
    }


def _approved(project: Project, scales: Sequence[Measured]) -> Iterator[list[float | None]]:
    graded = project.items.exclude(state=Item.State.EXCLUDED).exclude(grade_total=None)
    for total, scores in graded.values_list("grade_total", "grade__scores"):
        yield [total, *(scores.get(measured.name) for measured in scales[1:])]


def _drafts(project: Project, scales: Sequence[Measured]) -> Iterator[list[float]]:
    fit = fit_for_rubric(project)
    if fit is None:
        return
    waiting = predictions_of(fit).filter(item__grade_total=None, item__state=Item.State.READY)
    for batch in batched(list(waiting.exclude(score=None).values_list("pk", flat=True))):
        for stored in Prediction.objects.filter(pk__in=batch).values_list("summary_json", flat=True):
            summary = decode_json(stored)
            yield [measured.suggested(summary) for measured in scales]


def _spread(measured: Measured, approved: np.ndarray, drafts: np.ndarray) -> dict[str, Any] | None:
    approved = approved[~np.isnan(approved)]
    scores, values = np.concatenate([approved, drafts]), measured.bar_values
    if not len(scores):
        return None
    low, high = measured.ends
    own = measured.criterion
    counts = [
        np.bincount(positions(part, values), minlength=len(values)).tolist() for part in (approved, drafts)
    ]
    return {
        "name": measured.name,
        "max": high,
        "mean": scores.mean(),
        "approved_mean": approved.mean() if len(approved) else None,
        "share": (scores.mean() - low) / (high - low),
        "quartiles": np.quantile(scores, [0.25, 0.5, 0.75]).tolist(),
        "values": values,
        "labels": [own.label(value) for value in values] if own and measured.levels else None,
        "approved": counts[0],
        "drafts": counts[1],
    }


def _bands(
    boundaries: Sequence[Mapping[str, Any]], approved: np.ndarray, drafts: np.ndarray
) -> list[dict[str, Any]]:
    """Highest first."""
    if not boundaries:
        return []
    cuts = [boundary["total"] for boundary in boundaries]
    names = [f"Below {boundaries[0]['name']}", *(boundary["name"] for boundary in boundaries)]
    counts = (
        np.bincount(np.searchsorted(cuts, totals + 1e-9), minlength=len(names)).tolist()
        for totals in (approved, drafts)
    )
    columns = zip(names, [None, *cuts], *counts, strict=True)
    return [dict(zip(("name", "from", "approved", "drafts"), band, strict=True)) for band in columns][::-1]
