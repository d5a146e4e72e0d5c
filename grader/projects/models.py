from functools import cached_property
from typing import Any

from django.db import models
from django.utils import timezone

from grader.accounts.models import OneTimeLink, User
from grader.digests import short_digest
from predictions.kinds import Work
from predictions.rubric import Rubric


class Role(models.IntegerChoices):
    """Each role can do all that the ones below it can."""

    VIEWER = 1
    REVIEWER = 2
    OWNER = 3


class Project(models.Model):
    title = models.CharField(max_length=200)
    rubric_data = models.JSONField()
    # Totals at which the grade changes: [{"name": "Pass", "total": 10}, ...], ascending.
    boundaries = models.JSONField(default=list)
    # In a comparison, what people call the two systems. Never shown while labelling.
    name_a = models.CharField(max_length=200, default="A")
    name_b = models.CharField(max_length=200, default="B")
    # None for a project made on the command line, which the administrators own.
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    # Names the command-line call that made the project, so that the same call resumes it.
    origin = models.CharField(max_length=64, blank=True, db_index=True)
    # The project whose rubric this one reuses, and whose guidance it can start from.
    follows = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    is_sample = models.BooleanField(default=False)
    # Counts the changes that a fit must catch up with.
    revision = models.PositiveBigIntegerField(default=0)
    # Nobody can reach it any more, and a job is removing its rows.
    being_deleted = models.BooleanField(db_default=False)

    @cached_property
    def rubric(self) -> Rubric:
        return Rubric.from_dict(self.rubric_data)

    def lock(self) -> None:
        """Until the transaction ends. Two imports, starts or draws, as after a double click, take turns."""
        Project.objects.select_for_update(no_key=True).only("pk").get(pk=self.pk)

    def touch(self) -> None:
        """Call after changing items, marks or the rubric: a worker then refits."""
        Project.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_person")]


class Invitation(OneTimeLink):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role)


class Item(models.Model):
    class State(models.TextChoices):
        READY = "ready"
        # Never scored until a person mends it; `held_reason` says why.
        HELD = "held"
        # Kept, but sent to no model and counted nowhere.
        EXCLUDED = "excluded"

    project = models.ForeignKey(Project, models.CASCADE, related_name="items")
    # The id in the user's own files.
    key = models.CharField(max_length=255)
    name = models.CharField(max_length=255, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.READY)
    # The mark that stands, and its total once every counted criterion has a score.
    grade = models.ForeignKey("Mark", models.SET_NULL, null=True, related_name="+")
    grade_total = models.FloatField(null=True)
    # Of `model_work`: whatever was derived from another text is out of date.
    digest = models.CharField(max_length=32)
    late = models.BooleanField(default=False)
    held_reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # How a learning platform knows the student: "platform", "id", "login", "email".
    identity = models.JSONField(default=dict)
    # The file's other columns, for slicing and export. Never evidence, and never sent to a model.
    extra = models.JSONField(default=dict)
    # Scores that a judge gave elsewhere: {criterion: [score or None, ...]}.
    recorded = models.JSONField(default=dict)
    # The texts come last because SQLite reads through every column before the one it wants.
    work = models.JSONField()
    # The work with names removed, where that differs.
    redacted = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_item_per_key")]
        indexes = [
            models.Index(fields=["project", "state", "id"], name="item_by_state"),
            models.Index(fields=["project", "grade_total", "id"], name="item_by_grade"),
            models.Index(fields=["project", "name", "key", "state", "id"], name="item_by_name"),
        ]

    @property
    def label(self) -> str:
        return self.name or self.key

    @property
    def model_work(self) -> Work:
        """All that any model may see of this item."""
        return self.redacted or self.work

    @property
    def is_approved(self) -> bool:
        return self.grade_total is not None

    def set_work(self, work: Work, redacted: Work | None = None) -> None:
        self.work = dict(work)
        self.redacted = dict(redacted) if redacted and redacted != work else None
        self.digest = short_digest(self.model_work)


class Mark(models.Model):
    """One person's scores for one item. A correction is a new mark; no mark is ever rewritten."""

    class Chosen(models.TextChoices):
        IMPORTED = "imported"
        RANDOM = "random"
        SUGGESTED = "suggested"
        FLAGGED = "flagged"
        # The person picked the item from a list, or approved it in bulk.
        PICKED = "picked"

    project = models.ForeignKey(Project, models.CASCADE, related_name="marks")
    item = models.ForeignKey(Item, models.CASCADE, related_name="marks")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # Whom an imported file names as the marker.
    rater = models.CharField(max_length=200, blank=True)
    # By criterion name; criteria may be missing.
    scores = models.JSONField()
    comment = models.TextField(blank=True)
    both_bad = models.BooleanField(default=False)
    chosen = models.CharField(max_length=10, choices=Chosen)
    # The person could not see the prediction.
    blind = models.BooleanField()
    # A visible suggestion approved unchanged, which is a grade but no new evidence.
    accepted = models.BooleanField(default=False)
    # Rates an item that already has a grade, and leaves that grade alone.
    second_opinion = models.BooleanField(default=False)
    work_digest = models.CharField(max_length=32)
    # Chosen by the client, so that a retried save is stored once.
    token = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # This person's latest word on the item.
    current = models.BooleanField(default=True)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["item", "token"], condition=~models.Q(token=""), name="one_mark_per_token"
            )
        ]
        # Approvals in bulk can outnumber the marks that teach many times over.
        indexes = [
            models.Index(
                fields=["project", "item", "work_digest"],
                condition=models.Q(current=True, accepted=False),
                name="mark_that_teaches",
            )
        ]

    @property
    def marker(self) -> str:
        return self.rater or (self.author.username if self.author else "the imported file")


class Audit(models.Model):
    """A random sample whose size was fixed before anyone marked it. Its marks never tune a prompt."""

    class Purpose(models.TextChoices):
        # Drawn from unflagged items, to check the accuracy figures.
        TRUST = "trust"
        # Drawn from all items. A later one extends the first.
        VERDICT = "verdict"

    project = models.ForeignKey(Project, models.CASCADE, related_name="audits")
    purpose = models.CharField(max_length=10, choices=Purpose)
    items = models.ManyToManyField(Item, related_name="audits")
    # What was declared when it was drawn, such as its share of the error rate.
    plan = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    @classmethod
    def drawn(cls, **which: Any) -> models.QuerySet:
        """The ids of the items in some audits, as a subquery: `drawn(audit__project=project)`."""
        return cls.items.through.objects.filter(**which).values("item")
