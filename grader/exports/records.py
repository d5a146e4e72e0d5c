"""An item's result: the prediction, beside the mark that a person gave."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet

from grader.projects.marks import usable_scores
from grader.projects.models import Item, Project
from grader.runs.models import Prediction, Run, StoredFit
from grader.runs.results import current_fit, is_stale, predictions_of
from grader.runs.rollouts import scoring_run

Record = dict[str, Any]

NO_SCORE: Record = {"score": None, "level": None, "mean": None, "values": [], "probs": []}
# Stands in for a prediction that was made from another text.
REPLACED = Prediction(priority=0, error="The text was replaced after this was scored.")


def result_items(project: Project) -> QuerySet[Item]:
    """Items with all that a result needs, and without their texts."""
    return project.items.defer("work", "redacted", "recorded").annotate(marked=F("grade__scores"))


class Results:
    """A project's results, all from the fit that stands when this is made."""

    def __init__(self, project: Project) -> None:
        self.project = project
        fit = current_fit(project)
        self.stale = bool(fit and is_stale(project, fit))
        self.fit: StoredFit | None = None if self.stale else fit
        run = scoring_run(project)
        reason = run.reason if run and run.state == Run.State.PAUSED else ""
        self.pause_reason = reason and f"The run is paused. {reason}"
        # Among the items asked for so far. One that a person left out is not expected to have a score.
        self.unscored = 0

    def summaries(self, items: Sequence[Item]) -> list[Record]:
        """Scores and intervals as stored, for items from `result_items`."""
        stored = self._stored(items, predictions_of(self.fit))
        scores = {pk: row.summary for pk, row in stored.items() if row.score is not None}
        return [self._record(item, stored.get(item.pk), scores.get(item.pk)) for item in items]

    def distributions(self, items: Sequence[Item]) -> list[Record]:
        """Scores with their whole distributions, derived again from the fit."""
        from grader.runs.distributions import full_predictions

        stored = self._stored(items, predictions_of(self.fit).defer("summary_json"))
        scored = [item for item in items if item.pk in stored and stored[item.pk].score is not None]
        records = full_predictions(self.fit, scored).records() if self.fit and scored else []
        scores = {item.pk: record for item, record in zip(scored, records, strict=True)}
        return [self._record(item, stored.get(item.pk), scores.get(item.pk)) for item in items]

    def _stored(self, items: Sequence[Item], rows: QuerySet[Prediction]) -> dict[int, Prediction]:
        digests = {item.pk: item.digest for item in items if item.state == Item.State.READY}
        return {
            row.item_id: row if row.work_digest == digests[row.item_id] else REPLACED
            for row in rows.filter(item__in=list(digests))
        }

    def _record(self, item: Item, stored: Prediction | None, scores: Record | None) -> Record:
        rubric = self.project.rubric
        marked = getattr(item, "marked", None)
        marks = usable_scores(rubric, marked) if marked else {}
        criteria = scores["criteria"] if scores else dict.fromkeys(rubric.names, NO_SCORE)
        record = {
            "id": item.key,
            **{field: value for field, value in (scores or NO_SCORE).items() if field != "criteria"},
            "flags": stored.flag_names if stored else [],
            "priority": stored.priority if stored else None,
            "mark": item.grade_total,
            "criteria": {name: {**fields, "mark": marks.get(name)} for name, fields in criteria.items()},
        }
        if not scores:
            record["error"] = self._why_unscored(item, stored)
            self.unscored += item.state != Item.State.EXCLUDED
        elif stored and stored.unjudged:
            record["note"] = "Scored without the judge."
        if rubric.task_kind.mirrored:
            record["sign"] = f"Positive means that {self.project.name_a} (answer_a) is better."
        return record

    def _why_unscored(self, item: Item, stored: Prediction | None) -> str:
        if item.state == Item.State.EXCLUDED:
            return "Left out of grading."
        if item.state == Item.State.HELD:
            return item.held_reason or "Held until a person checks it."
        if self.stale:
            return "The rubric changed after this was scored."
        if stored and stored.error and stored.priority:
            # A failure of its own, where an item that only waits has no priority.
            return stored.error
        return self.pause_reason or (stored.error if stored and stored.error else "Not scored yet.")
