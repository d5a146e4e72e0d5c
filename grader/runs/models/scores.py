"""What is stored of the method: each item's reading, the fit, and a small summary for each item."""

from functools import cached_property
from typing import Any

from django.db import models
from django.utils import timezone

from grader.projects.models import Item, Project
from predictions.json_codec import decode_json
from predictions.rubric import Rubric

# Above any that the method gives, so that failures are reviewed first.
FAILED_PRIORITY = 3.0
NEEDS_A_PERSON = ~models.Q(flags="") | models.Q(priority__gte=FAILED_PRIORITY)


class Reading(models.Model):
    """The evidence that needs no language model."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="reading")
    work_digest = models.CharField(max_length=32)
    # Changes with the encoder, and with the task that the work is compared with.
    recipe = models.CharField(max_length=32)
    signals = models.TextField(blank=True)
    measures = models.BinaryField()
    words = models.BinaryField()
    states = models.BinaryField(null=True)


class StoredFit(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="fits")
    # The project's revision and rubric when the fit began.
    revision = models.PositiveBigIntegerField()
    rubric_data = models.JSONField()
    # What the method says of itself: `calibrated`, `marks`, `useful_rollouts` and so on.
    report = models.JSONField(default=dict)
    # Counts of items: "scored", "unscored", "flagged", and "flags" by name.
    counts = models.JSONField(default=dict)
    # Ids of the items most worth marking next, best first.
    suggested = models.JSONField(default=list)
    seconds = models.FloatField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    data = models.BinaryField()

    @cached_property
    def rubric(self) -> Rubric:
        return Rubric.from_dict(self.rubric_data)


class Standing(models.Model):
    """How a project is scored, and which fit its pages show."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="standing")
    fit = models.ForeignKey(StoredFit, models.SET_NULL, null=True, related_name="+")
    method = models.CharField(max_length=10, default="grader")
    use_encoder = models.BooleanField(default=True)
    # A person chose to score the items that the judge failed on from the local evidence alone.
    score_unjudged = models.BooleanField(default=False)
    # A frozen grader's fit, applied as it is in place of learning from this project's marks.
    frozen_fit = models.BinaryField(null=True)


class Prediction(models.Model):
    fit = models.ForeignKey(StoredFit, models.CASCADE, related_name="predictions", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="predictions", db_index=False)
    # The suggested total. None when the item could not be scored, and then `error` says why.
    score = models.FloatField(null=True)
    priority = models.FloatField()
    # Names between spaces, " torn padded ", so that `contains` finds one. Empty with no flags.
    flags = models.CharField(max_length=255, blank=True)
    # The judge failed on this item, and a person chose to have it scored without.
    unjudged = models.BooleanField(default=False)
    work_digest = models.CharField(max_length=32)
    error = models.TextField(blank=True)
    # The judge's scores that were used, as 32-bit floats: a row for each criterion.
    rollout_bytes = models.BinaryField(default=bytes)
    summary_json = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "fit"], name="one_prediction_per_fit")]
        indexes = [
            # It holds all that the queue filters on, so that no row is read only to be passed over.
            models.Index(
                fields=["fit", "priority", "item", "flags", "score", "unjudged", "work_digest"],
                name="prediction_by_priority",
            ),
            models.Index(
                fields=["fit", "priority", "item", "flags"],
                condition=NEEDS_A_PERSON,
                name="prediction_in_need",
            ),
            models.Index(fields=["fit", "score", "item", "flags"], name="prediction_by_score"),
        ]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """One of `Predictions.summaries()`; empty when there is no score."""
        return decode_json(self.summary_json or "{}")

    @property
    def flag_names(self) -> list[str]:
        return self.flags.split()
