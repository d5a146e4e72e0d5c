"""A run, and the search for guidance that is part of it."""

from typing import Any

from django.db import models
from django.utils import timezone

from grader.accounts.models import User
from grader.projects.models import Item, Project
from grader.runs.models.prompts import Prompt, PromptVersion


class Run(models.Model):
    class State(models.TextChoices):
        RUNNING = "running"
        PAUSED = "paused"
        DONE = "done"
        CANCELLED = "cancelled"

    class Stage(models.TextChoices):
        DOWNLOAD = "download", "Get the local models"
        READ_MARKED = "read-marked", "Read the first items"
        DRAFT = "draft", "Get draft scores"
        EVOLVE = "evolve", "Learn guidance from the marks"
        APPLY_GUIDANCE = "apply-guidance", "Score again, if the guidance helps"
        JUDGE_MARKED = "judge-marked", "Check the judge against any marks"
        READ_REST = "read-rest", "Read the rest"
        JUDGE_REST = "judge-rest", "Score with the judge"
        FIT = "fit", "Work out the scores"
        TRIAL = "trial", "Score the marked work"

    # Calls in flight go on adding to these fields, so nothing else may write them.
    TALLIES = {"calls_made", "call_seconds", "input_tokens", "cached_tokens", "output_tokens", "cost"}

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # A trial judges the marked items with some model, and changes none of the project's scores.
    is_trial = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING, db_index=True)
    # Why it is paused, when no person paused it.
    reason = models.TextField(blank=True)
    # Counts resumptions, so that a step begun before one cannot move the run on.
    turn = models.PositiveIntegerField(default=0)

    # The stages that this run needs, in order, and how far it is through the present one.
    stages = models.JSONField(default=list)
    stage = models.CharField(max_length=20, choices=Stage)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    note = models.TextField(blank=True)
    # What the judge needs for all the remaining stages. None while that is unknown.
    remaining_seconds = models.FloatField(null=True)
    # What the present stage has to remember between its steps.
    memo = models.JSONField(default=dict)

    # Exactly this many for each item, or None for as few as are useful.
    rollouts = models.PositiveSmallIntegerField(null=True)
    # No search for guidance, and one rollout for each item (a pair gets both orders).
    drafts_only = models.BooleanField(default=False)
    # Marks saved after this one teach the fit, but the run buys no calls for them.
    last_mark_id = models.BigIntegerField(default=0)
    # None when no call is made.
    lane = models.ForeignKey("Lane", models.PROTECT, null=True, related_name="runs")
    judge = models.TextField(blank=True)
    rubric_fingerprint = models.CharField(max_length=16)
    # The project's scores rest on its latest run's prompt, which APPLY_GUIDANCE may replace.
    prompt = models.ForeignKey(Prompt, models.SET_NULL, null=True, related_name="+")
    version = models.ForeignKey(PromptVersion, models.SET_NULL, null=True, related_name="+")

    budget = models.FloatField(null=True)
    token_budget = models.BigIntegerField(null=True)
    # Every reply that was paid for, usable or not.
    calls_made = models.BigIntegerField(default=0)
    call_seconds = models.FloatField(default=0)
    input_tokens = models.BigIntegerField(default=0)
    cached_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)
    cost = models.FloatField(default=0)
    # What the budget sets aside for each call in flight.
    dearest_cost = models.FloatField(default=0)
    dearest_tokens = models.BigIntegerField(default=0)

    created_at = models.DateTimeField(default=timezone.now)
    served_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"],
                condition=models.Q(finished_at=None, is_trial=False),
                name="one_unfinished_run",
            )
        ]

    @property
    def is_finished(self) -> bool:
        return self.finished_at is not None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Evolution(models.Model):
    """A search between two of its steps. It holds students' words, and is deleted when it ends."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="evolution")
    # Each awaited reply as [prompt id, item id, rollout]; a reflection has no item.
    awaited = models.JSONField(default=list)
    state = models.JSONField()


def delete_the_evolution(collector: Any, field: Any, examples: Any, using: str) -> None:
    """Any part of a search may quote any of its items, so it all goes with one of them."""
    searches = Evolution.objects.using(using).filter(pk__in=[example.evolution_id for example in examples])
    collector.collect(searches)


class EvolutionExample(models.Model):
    evolution = models.ForeignKey(Evolution, models.CASCADE, related_name="examples")
    item = models.ForeignKey(Item, delete_the_evolution, related_name="+")
    work_digest = models.CharField(max_length=32)
    scores = models.JSONField()
