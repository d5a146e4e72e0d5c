"""How many wrong suggestions are likely to be left after reviewing so many, by the fit's own odds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.batches import batched
from grader.reports.measured import Measured
from grader.runs.models import StoredFit

MOST_READ = 1000
POINTS = 50


@dataclass(frozen=True)
class Drafts:
    """The suggestions that nobody has approved. In a long queue the summaries are of evenly spaced ones."""

    count: int
    summaries: Sequence[Mapping[str, Any]]


def drafts_by_priority(fit: StoredFit) -> Drafts:
    waiting = fit.predictions.filter(item__grade_total=None).exclude(score=None)
    ids = list(waiting.order_by("-priority", "item").values_list("pk", flat=True))
    read = min(len(ids), MOST_READ)
    chosen = [ids[(2 * place + 1) * len(ids) // (2 * read)] for place in range(read)]
    found = {row.pk: row.summary for batch in batched(chosen) for row in fit.predictions.filter(pk__in=batch)}
    return Drafts(len(ids), [found[pk] for pk in chosen if pk in found])


def errors_remaining(measured: Measured, drafts: Drafts) -> dict[str, Any] | None:
    if not drafts.summaries:
        return None
    parts = [measured.part_of(summary) for summary in drafts.summaries]
    bars = np.array([part["bars"] for part in parts])
    # A pair's estimate lies between the levels, and would never count as right.
    suggested = np.array(
        [part["level"] for part in parts]
        if measured.rubric.task_kind.mirrored
        else [measured.suggested(summary) for summary in drafts.summaries]
    )
    is_wrong = np.abs(np.array(measured.bar_values) - suggested[:, None]) > measured.tolerance + 1e-6
    wrong = (bars * is_wrong).sum(axis=1) * drafts.count / len(parts)
    left = np.append(wrong[::-1].cumsum()[::-1], 0)
    places = np.unique(np.linspace(0, len(parts), POINTS + 1).round().astype(int))
    fifth = round(len(parts) / 5)
    return {
        "drafts": drafts.count,
        "now": left[0],
        "fifth": round(fifth * drafts.count / len(parts)),
        "after_fifth": left[fifth],
        "reviewed": (places * drafts.count / len(parts)).round().tolist(),
        "left": left[places].round(1).tolist(),
    }
