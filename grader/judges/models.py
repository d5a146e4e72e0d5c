from django.db import models
from django.utils import timezone

from grader.accounts.models import User
from grader.judges import addresses, keys
from grader.judges.interface import Usage
from grader.projects.models import Project

MAX_CONCURRENCY = 1024
EFFORTS = ("none", "minimal", "low", "medium", "high")


class Connection(models.Model):
    """One model on one server."""

    # Long enough for a model that reasons. If a proxy stops waiting first, the findings are still stored.
    TEST_SECONDS = 300

    name = models.CharField(max_length=200)
    base_url = models.CharField(max_length=addresses.MAX_LENGTH)
    model = models.CharField(max_length=255, blank=True)
    sealed_key = models.TextField(blank=True)
    concurrency = models.PositiveIntegerField(default=8)
    deadline_seconds = models.FloatField(default=300)
    context_tokens = models.PositiveIntegerField(null=True, blank=True)
    # Empty leaves it to the model.
    reasoning_effort = models.CharField(max_length=10, blank=True)
    # Dollars for a million tokens.
    input_price = models.FloatField(null=True, blank=True)
    cached_price = models.FloatField(null=True, blank=True)
    output_price = models.FloatField(null=True, blank=True)
    # What the last test learned; see `probe.Findings`.
    findings = models.JSONField(default=dict)
    tested_at = models.DateTimeField(null=True)
    # Its key is that of whoever ran the command, so only administrators are offered it.
    from_command_line = models.BooleanField(default=False)

    @property
    def host(self) -> str:
        return addresses.host_of(self.base_url)

    @property
    def is_remote(self) -> bool:
        # A local Ollama hands its "cloud" models' work on to Ollama's own servers.
        return not addresses.is_loopback(self.base_url) or self.model.endswith(("-cloud", ":cloud"))

    @property
    def recipient(self) -> str:
        """Where the work ends up."""
        return "Ollama's cloud" if self.is_remote and addresses.is_loopback(self.base_url) else self.host

    @property
    def destination(self) -> str:
        """What a project's owner agrees to. Behind a gateway, another model is another company."""
        return f"{self.model} at {self.base_url}"

    def set_key(self, key: str) -> None:
        self.sealed_key = keys.seal(key, self.base_url)

    def cost(self, usage: Usage) -> float | None:
        """None while the prices are unknown."""
        if self.input_price is None or self.output_price is None:
            return None
        cached_price = self.input_price if self.cached_price is None else self.cached_price
        read = (
            usage.input_tokens - usage.cached_tokens
        ) * self.input_price + usage.cached_tokens * cached_price
        return (read + usage.output_tokens * self.output_price) / 1e6


class Source(models.TextChoices):
    CONNECTION = "connection"
    # Scores that a judge gave elsewhere came with the items.
    RECORDED = "recorded"
    BUILT_IN = "built-in"
    NONE = "none"


class Choice(models.Model):
    """What judges a project's work."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="judge_choice")
    source = models.CharField(max_length=10, choices=Source)
    connection = models.ForeignKey(Connection, models.PROTECT, null=True, related_name="choices")

    @property
    def model_name(self) -> str:
        """As configured; empty when no model is called."""
        if self.source == Source.BUILT_IN:
            from grader.judges.builtin import BuiltInJudge

            return BuiltInJudge().model_name
        return self.connection.model if self.connection else ""

    @property
    def label(self) -> str:
        labels = {"recorded": "Scores from your file", "built-in": "Built-in judge", "none": "No judge"}
        return self.connection.name if self.connection else labels[self.source]


class Consent(models.Model):
    """A person saw what would be sent, and agreed to send this project's work there."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="consents")
    destination = models.TextField()
    # None when it was named on the command line.
    given_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    given_at = models.DateTimeField(default=timezone.now)
