"""People's blind marks, and how well two people's agree: the ceiling for any grader."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import F, QuerySet

from grader.projects.models import Item, Mark, Project
from grader.reports.measured import Measured
from predictions.agreement import agreement

MOST_MARKS = 5000


def own_marks(project: Project) -> QuerySet[Mark]:
    """People's own judgements of the items' present texts, including those they have since corrected."""
    return project.marks.filter(
        undone_at=None, accepted=False, item__state=Item.State.READY, work_digest=F("item__digest")
    )


def blind_marks(project: Project) -> dict[int, list[Mark]]:
    """By item, each person's last blind mark, in the order that the people came.

    One that was corrected with the suggestion in view still counts: leaving it out would drop the very
    items on which the two disagreed.
    """
    marks = (
        own_marks(project).filter(blind=True).only("project", "item", "author", "rater", "scores", "chosen")
    )
    by_person: dict[int, dict[tuple[int | None, str], Mark]] = defaultdict(dict)
    for mark in reversed(marks.order_by("-pk")[:MOST_MARKS]):
        by_person[mark.item_id][mark.author_id, mark.rater] = mark
    return {item_id: list(people.values()) for item_id, people in by_person.items()}


def ceiling(measured: Measured, marks: Sequence[Sequence[Mark]]) -> dict[str, Any] | None:
    """The second person against the first, on the items that two people marked."""
    given = ([measured.marked(mark.scores) for mark in each] for each in marks if len(each) > 1)
    scored = ([score for score in scores if score is not None] for scores in given)
    both = np.array([scores[:2] for scores in scored if len(scores) > 1])
    if not len(both):
        return None
    return compared(measured, both[:, 0], both[:, 1])


def compared(measured: Measured, human: np.ndarray, other: np.ndarray) -> dict[str, Any]:
    return {
        "count": len(human),
        "close": int((np.abs(human - other) <= measured.tolerance + 1e-9).sum()),
        "figures": agreement(human, other, measured.levels),
    }
