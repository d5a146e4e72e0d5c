from datetime import timedelta

from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

# Leases follow the database's clock, so that machines need not agree on the time.
LEASE = timedelta(seconds=15)


class Queue(models.TextChoices):
    """Each queue has places of its own in every worker, so that one kind of work cannot crowd out another."""

    FILES = "files"
    RUNS = "runs"
    CALLS = "calls"
    REFITS = "refits"


class Job(models.Model):
    """Work for a registered handler. It runs at least once, so a handler must be safe to repeat."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    name = models.CharField(max_length=100)
    # Asking again for the same name and key reuses this row, so two such jobs never run at once.
    key = models.CharField(max_length=100)
    queue = models.CharField(max_length=10, choices=Queue)
    project = models.ForeignKey("projects.Project", models.CASCADE, null=True, related_name="jobs")
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    not_before = models.DateTimeField(default=timezone.now)
    # It was asked for while it ran, and runs once more.
    again = models.BooleanField(default=False)
    # Starts in a row that ended in a crash.
    attempts = models.PositiveSmallIntegerField(default=0)
    token = models.CharField(max_length=32, blank=True)
    seat = models.CharField(max_length=300, blank=True)
    lease_until = models.DateTimeField(null=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    note = models.TextField(blank=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "key"], name="one_job_per_key")]
        indexes = [models.Index(fields=["state", "queue", "not_before"], name="job_by_turn")]

    @property
    def is_finished(self) -> bool:
        return self.state in (Job.State.DONE, Job.State.FAILED)


class Heartbeat(models.Model):
    """A worker's sign of life."""

    # The worker's host, then what tells it from the others there.
    seat = models.CharField(max_length=300, primary_key=True)
    seen_at = models.DateTimeField()

    @classmethod
    def recent(cls) -> models.QuerySet[Heartbeat]:
        return cls.objects.filter(seen_at__gt=Now() - LEASE)
