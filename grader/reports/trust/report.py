"""The trust page's figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from grader.projects.models import Project
from grader.reports.audits import marks_in, trust_audits, unfinished
from grader.reports.groups import Groups
from grader.reports.measured import Measured, measured_in
from grader.reports.raters import blind_marks, ceiling, compared
from grader.reports.trust.remaining import drafts_by_priority, errors_remaining
from grader.reports.trust.sample import Checked, counted_marks, scores_of, with_predictions
from grader.runs.models import StoredFit
from grader.runs.results import current_fit
from predictions import agreement

WIDTHS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
MOST_DOTS = 500


def trust_report(project: Project) -> dict[str, Any]:
    fit = current_fit(project)
    if fit is None:
        return {"scales": []}
    blind = blind_marks(project)
    marks, left_out = counted_marks(project, blind)
    sample = with_predictions(fit, marks)
    audits = [audit for audit in trust_audits(project) if not unfinished(project, [audit])]
    audited = with_predictions(fit, [mark for mark in marks_in(project, audits).values() if mark.blind])
    drafts = drafts_by_priority(fit)
    return {
        "count": len(sample),
        "chosen": dict(Counter(each.mark.chosen for each in sample)),
        "left_out": left_out | {"unscored": len(marks) - len(sample)},
        "audited": len(audited),
        "scales": [
            {
                "name": measured.name,
                "ends": measured.ends,
                "tolerance": measured.tolerance,
                "has_levels": bool(measured.levels),
                "all": _agreement(measured, sample),
                "audit": _agreement(measured, audited),
                "ceiling": ceiling(measured, list(blind.values())),
                "stages": _stages(measured, fit),
                "remaining": errors_remaining(measured, drafts),
                **_patterns(measured, sample),
            }
            for measured in measured_in(fit.rubric)
        ],
    }


def _agreement(measured: Measured, sample: Sequence[Checked]) -> dict[str, Any] | None:
    rows, human, suggested = scores_of(measured, sample)
    return compared(measured, human, suggested) if rows else None


def _patterns(measured: Measured, sample: Sequence[Checked]) -> dict[str, Any]:
    rows, human, suggested = scores_of(measured, sample)
    if not rows:
        return {}
    lengths = np.array([each.log_length for each in rows])
    # Rounding to levels would hide a lean toward length or toward a group.
    estimates = np.array([measured.part_of(each.summary)["score"] for each in rows])
    bars = np.array([measured.part_of(each.summary)["bars"] for each in rows])
    held = agreement.held_by_intervals(bars, agreement.positions(human, measured.bar_values), WIDTHS)
    return {
        "dots": {"human": human[-MOST_DOTS:].tolist(), "suggested": suggested[-MOST_DOTS:].tolist()},
        "reliability": [
            {"width": width, "held": agreement.share(min(count, len(rows)), len(rows))}
            for width, count in zip(WIDTHS, held, strict=True)
        ],
        "length": {
            "human": agreement.explained(human, lengths),
            "suggested": agreement.explained(estimates, lengths),
        },
        "groups": _gaps(rows, human, suggested, estimates),
    }


def _gaps(
    rows: Sequence[Checked], human: np.ndarray, suggested: np.ndarray, estimates: np.ndarray
) -> dict[str, Any]:
    groups = Groups()
    for row, each in enumerate(rows):
        groups.add(row, each.extra)
    return {
        column: [
            {
                "name": name,
                "count": len(members),
                "human": human[members].mean(),
                "suggested": suggested[members].mean(),
                "gap": agreement.group_gap(human, estimates, members),
            }
            for name, members in by_name.items()
        ]
        for column, by_name in groups.columns().items()
    }


def _stages(measured: Measured, fit: StoredFit) -> Mapping[str, Any] | None:
    if "total" not in fit.report:
        return None
    part = fit.report["criteria"][measured.name] if measured.criterion else fit.report["total"]
    if part["marks"] < agreement.FEWEST_MARKS:
        return None
    errors = {
        name: agreement.typical_error(own["rmse"], part["marks"]) for name, own in part["stages"].items()
    }
    return {"count": part["marks"], "errors": errors}
