"""What the judge is told: versions of a project's guidance, and the prompts that calls were made under."""

from django.db import models
from django.utils import timezone

from grader.accounts.models import User
from grader.projects.models import Project


class PromptVersion(models.Model):
    """Guidance that sits beside the rubric. Empty guidance is the rubric alone."""

    class Origin(models.TextChoices):
        # Tried in a search, whether or not it won.
        LEARNED = "learned"
        # Written by a person. Emptying it is a veto.
        EDITED = "edited"
        # Carried over from an earlier project, and not yet checked on this one.
        REUSED = "reused"
        FROZEN = "frozen"

    project = models.ForeignKey(Project, models.CASCADE, related_name="prompt_versions")
    origin = models.CharField(max_length=10, choices=Origin)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # Of a learned version: the run that searched, and the rubric and judge that it searched with.
    run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="versions")
    rubric_fingerprint = models.CharField(max_length=16)
    judge = models.TextField(blank=True)
    # The search's own record of it: number, status, removed, training, validation, reflections_failed.
    outcome = models.JSONField(default=dict)
    # Ids of the items whose marks it was written from.
    shaped = models.JSONField(default=list)
    # The latest to be adopted is the one that the next run uses.
    adopted_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    guidance = models.TextField(blank=True)


class Prompt(models.Model):
    """A judge, a rubric and guidance. Calls under one prompt are interchangeable, whichever run made them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="prompts", db_index=False)
    digest = models.CharField(max_length=32)
    judge = models.TextField()
    rubric_fingerprint = models.CharField(max_length=16)
    # What the server said it used, in order of first appearance.
    reported_models = models.JSONField(default=list)
    guidance = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_prompt_per_digest")]
