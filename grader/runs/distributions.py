"""Whole distributions, which are not stored: the stored fit works them out when they are asked for."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import numpy as np

from grader.projects.models import Item
from grader.runs.evidence import Case, evidence_of, with_signal
from grader.runs.models import Reading, StoredFit
from grader.runs.reading import unpacked
from predictions import Fit, Predictions

# A large project's fit is megabytes, and reading it would be half the time of an item's page.
FITS_KEPT = 2


def loaded(fit: StoredFit) -> Fit:
    return _read(fit, fit.created_at)


@lru_cache(maxsize=FITS_KEPT)
def _read(fit: StoredFit, created_at: datetime) -> Fit:
    """The time tells a fit from an earlier one with the same id, as after a restore."""
    return Fit.from_bytes(bytes(fit.data))


def full_predictions(fit: StoredFit, items: Sequence[Item]) -> Predictions:
    """The whole distributions of items that the fit scored, in the items' order."""
    item_ids = [item.pk for item in items]
    readings = unpacked(Reading.objects.filter(pk__in=item_ids), fit.rubric, encoder=True)
    rows = fit.predictions.filter(item__in=item_ids).values_list("item", "flags", "rollout_bytes")
    stored = {item_id: (flags, scores) for item_id, flags, scores in rows}
    cases = []
    for item in items:
        reading, (flags, scores) = readings[item.pk], stored[item.pk]
        reading = with_signal(reading, "welfare") if " welfare " in flags else reading
        table = np.frombuffer(scores, np.float32).reshape(len(fit.rubric.criteria), -1)
        cases.append(Case(item.pk, item.key, "", reading, table))
    return loaded(fit).predict(evidence_of(cases))
