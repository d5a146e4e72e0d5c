"""The ledger: one row for each call to a judge."""

from django.db import models

from grader.projects.models import Item
from grader.runs.models.prompts import Prompt
from grader.runs.models.runs import Evolution, Run
from predictions.json_codec import decode_json
from predictions.judgement import Judgement


class Lane(models.Model):
    """The traffic to one judge, which all workers share. Claiming calls locks this row, so the cap holds."""

    BUILT_IN = 0

    # The connection's id, or BUILT_IN.
    id = models.BigIntegerField(primary_key=True)
    # How many calls the connection allows in flight, and the fewer allowed since the server pushed back.
    cap = models.PositiveIntegerField(default=1)
    limit = models.FloatField(null=True)
    # All times are in seconds since the epoch.
    slowed_at = models.FloatField(default=0)
    blocked_until = models.FloatField(default=0)
    answered_at = models.FloatField(default=0)
    # Rounds of refusals since the last answer.
    refusals = models.PositiveSmallIntegerField(default=0)
    reason = models.TextField(blank=True)

    @property
    def allowed(self) -> int:
        return min(self.cap, int(self.limit or self.cap))


class CallSet(models.QuerySet["Call"]):
    def open(self) -> CallSet:
        return self.filter(state__in=[Call.State.WAITING, Call.State.RUNNING])


class Call(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    # The last run that asked for it.
    run = models.ForeignKey(Run, models.CASCADE, related_name="calls")
    # With no index: SQLite would take it for the few items that a page asks about, and read every call.
    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="calls", db_index=False)
    # A call scores an item, or else is a reflection in a search.
    item = models.ForeignKey(Item, models.CASCADE, null=True, related_name="calls", db_index=False)
    evolution = models.ForeignKey(Evolution, models.CASCADE, null=True, related_name="reflections")
    work_digest = models.CharField(max_length=32)
    rollout = models.PositiveSmallIntegerField()

    state = models.CharField(max_length=10, choices=State)
    # The token of the job that is making the call. The call's lease is that job's.
    claim = models.CharField(max_length=32, db_default="")
    not_before = models.FloatField(db_default=0)
    # Unusable replies so far, and failures of the server; `troubled_at` is when the first of those came.
    attempts = models.PositiveSmallIntegerField(db_default=0)
    setbacks = models.PositiveSmallIntegerField(db_default=0)
    troubled_at = models.FloatField(db_default=0)
    error = models.TextField(db_default="")
    model = models.CharField(max_length=255, db_default="")
    # Empty unless the call is done, and for work with nothing in it.
    judgement_json = models.TextField(db_default="")
    reply = models.TextField(db_default="")
    brief = models.TextField(db_default="")

    objects = CallSet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["item", "prompt", "work_digest", "rollout"], name="one_call_per_rollout"
            )
        ]
        indexes = [models.Index(fields=["state", "run", "not_before", "id"], name="call_by_turn")]


def judgement_from(stored: str) -> Judgement:
    return Judgement.from_dict(decode_json(stored))
