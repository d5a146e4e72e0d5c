from django.db import models
from django.utils import timezone

from grader.projects.models import Project


class FrozenGrader(models.Model):
    """A named version of how a project scored. It is never changed."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="frozen_graders")
    name = models.CharField(max_length=100)
    judge = models.TextField()
    marks = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    # The file that people download.
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_frozen_grader_per_name")]


class AppliedGrader(models.Model):
    """What the frozen grader that scores a project was calibrated with."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="applied_grader")
    name = models.CharField(max_length=100)
    rubric_fingerprint = models.CharField(max_length=16)
    guidance = models.TextField(blank=True)
    # A `FrozenJudge`.
    judge = models.JSONField()
