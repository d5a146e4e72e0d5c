from django.db import models
from django.utils import timezone

from grader.accounts.models import User
from grader.jobs.models import Job
from grader.projects.models import Item, Project


class Case(models.TextChoices):
    """What a person should look at before the work is scored."""

    SEVERAL = "several", "Several files"
    DUPLICATE = "duplicate", "Duplicate"
    EMPTY = "empty", "Empty"
    SCAN = "scan", "No text found"
    UNREADABLE = "unreadable", "Unreadable"
    PARTIAL = "partial", "Partly read"
    REPLACED = "replaced", "New version"


class Handin(models.Model):
    """What intake knows of an item beyond its text. Most rows of a table need none."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="handin")
    project = models.ForeignKey(Project, models.CASCADE, related_name="handins")
    case = models.CharField(max_length=12, choices=Case, blank=True)
    # The other item with the same text.
    twin = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")
    # Names from file names and page headings, and any that a person added.
    hidden = models.JSONField(default=list)
    # Words that a person said are no names.
    kept = models.JSONField(default=list)

    @classmethod
    def needing_a_look(cls, project: Project) -> models.QuerySet[Handin]:
        by_hand = models.Q(item__state=Item.State.HELD, item__grade_total__isnull=False)
        settled = models.Q(item__state=Item.State.EXCLUDED) | by_hand & ~models.Q(case=Case.REPLACED)
        return project.handins.exclude(case="").exclude(settled)


class Version(models.Model):
    """The text of one file or edit. The file itself is not kept."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="versions")
    label = models.CharField(max_length=255)
    digest = models.CharField(max_length=32)
    # The id that it arrived under, by which it is known again after a person gave it to another student.
    came_as = models.CharField(max_length=255, default="", db_default="")
    used = models.BooleanField(default=False)
    fault = models.CharField(max_length=12, choices=Case, blank=True)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    work = models.JSONField()

    @property
    def text(self) -> str:
        return self.work.get("text") or "\n\n".join(self.work.values())

    @property
    def words(self) -> int:
        return len(self.text.split())


class Student(models.Model):
    """One line of the class list. Without an item, their work is missing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="students")
    item = models.OneToOneField(Item, models.CASCADE, null=True, related_name="student")
    name = models.CharField(max_length=255)
    identity = models.JSONField(default=dict)
    extra = models.JSONField(default=dict)
    # Opted out before handing anything in, so that later work is left out as it arrives.
    left_out = models.BooleanField(default=False)


class NameChange(models.Model):
    """Names that some items may still show. While a project has one, none of its work goes to a judge."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="name_changes")
    # Names from an import, whose items may not be stored yet.
    arriving = models.JSONField(default=list)
    # What a person said is no longer anyone's name.
    withdrawn = models.JSONField(default=list)


class UnfinishedImport(models.Model):
    """Stored before an import's first batch and deleted after its last, so that no crash can hide a part."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="unfinished_imports")
    source = models.CharField(max_length=255)
    done = models.PositiveIntegerField()
    total = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "source"], name="one_import_per_source")]


class Upload(models.Model):
    """Files on their way in. They wait in the database because workers share nothing else."""

    class Purpose(models.TextChoices):
        DOCUMENTS = "documents"
        TABLE = "table"
        MARKS = "marks"

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    purpose = models.CharField(max_length=12, choices=Purpose)
    file_names = models.JSONField(default=list)
    size = models.PositiveBigIntegerField(default=0)
    # For each table: its name, the tool that wrote it, and its columns with their roles and first values.
    previews = models.JSONField(default=list)
    # None while the columns are being chosen.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Either is a sentence and then its details. They may name students, so they are not kept on the job.
    report = models.JSONField(default=list)
    error = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)


class Chunk(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    file_number = models.PositiveIntegerField()
    data = models.BinaryField()
