from django.db import models
from django.utils import timezone

from grader.projects.models import Project


class StoredReport(models.Model):
    """A report's figures, kept so that its page need not read every item. It holds none of their text."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    name = models.CharField(max_length=20)
    # Changes with anything that the figures depend on.
    stamp = models.CharField(max_length=100)
    # Text, because PostgreSQL's JSON column would reorder the keys.
    figures_json = models.TextField()
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_report_per_name")]
