from django.db import models
from django.utils import timezone

from grader.accounts.models import User
from grader.projects.models import Item, Mark, Project


class Feedback(models.Model):
    """Words for the student, as a person wrote or approved them."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="feedback")
    # The scores it was written for, in the rubric's order, so that renaming a criterion changes nothing.
    written_for = models.JSONField()
    work_digest = models.CharField(max_length=32)
    # None while the words are the judge's own.
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    text = models.TextField(blank=True)


class Turn(models.Model):
    """An item handed to one person. Their turns, in order of id, are their queue."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SKIPPED = "skipped"
        DONE = "done"

    project = models.ForeignKey(Project, models.CASCADE, related_name="turns")
    item = models.ForeignKey(Item, models.CASCADE, related_name="turns")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    # The name of the pile it came from.
    pile = models.CharField(max_length=40)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    # Until then, nobody else is handed the item.
    held_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "pile", "item"], name="one_turn_per_pile"),
            models.UniqueConstraint(
                fields=["item"], condition=models.Q(held_until__isnull=False), name="one_holder_per_item"
            ),
        ]


class Sighting(models.Model):
    """This person saw the item's prediction or grade beside its text: no later mark of theirs is blind."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="sightings", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "user"], name="one_sighting_per_person")]


class ShownSuggestion(models.Model):
    """What was suggested when a mark was made. Predictions move on; an appeal needs the one of the day."""

    mark = models.OneToOneField(Mark, models.CASCADE, primary_key=True, related_name="suggestion")
    scores = models.JSONField()
