"""Approved grades, which are all that may reach a student or a gradebook. No prediction is read here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import F, QuerySet
from django.db.models.functions import Lower

from grader.batches import batched
from grader.projects.marks import usable_scores
from grader.projects.models import Item, Project
from grader.review.feedback import StudentFeedback, feedback_for


@dataclass(frozen=True)
class Grade:
    item: Item
    total: float
    scores: dict[str, float]
    # Empty when there is none, or while it waits for a rewrite.
    feedback: str = ""
    feedback_held: bool = False


def gradable_items(project: Project) -> QuerySet[Item]:
    """In order of name, approved or not, and without their texts."""
    return (
        project.items.exclude(state=Item.State.EXCLUDED)
        .only("project", "key", "name", "identity", "grade", "grade_total", "digest")
        .annotate(marked=F("grade__scores"))
        .order_by(Lower("name"), "pk")
    )


def approved_items(project: Project) -> QuerySet[Item]:
    return gradable_items(project).filter(grade_total__isnull=False)


def grades_of(project: Project, items: Sequence[Item]) -> dict[int, Grade]:
    """By item id, for the approved ones among items from `gradable_items`."""
    grades = {}
    for batch in batched(items):
        written = feedback_for(project, batch)
        for item in batch:
            if item.grade_total is not None:
                scores = usable_scores(project.rubric, item.marked)  # type: ignore[attr-defined]
                feedback = written.get(item.pk, StudentFeedback("", held=False))
                text = "" if feedback.held else feedback.text
                grades[item.pk] = Grade(item, item.grade_total, scores, text, feedback.held)
    return grades


def all_grades(project: Project) -> Iterator[Grade]:
    for batch in batched(approved_items(project).iterator()):
        yield from grades_of(project, batch).values()
