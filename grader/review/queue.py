"""Which items need a person most, and how many fit in the time that they have."""

from collections.abc import Sequence

from grader.accounts.models import User
from grader.projects.models import Item, Project
from grader.review.audits import awaiting
from grader.review.turns import held_by_others
from grader.runs.models import NEEDS_A_PERSON, StoredFit
from grader.runs.results import by_grade, predictions_of
from predictions.rubric import Rubric

MAX_SITTING = 300
WORDS_A_MINUTE = 200
SECONDS_A_CRITERION = 15


class Backlog:
    """What is still ungraded, as one person meets it. It is made for one request."""

    def __init__(self, project: Project, user: User, fit: StoredFit | None) -> None:
        self.project, self.fit = project, fit
        # An audit's items must stay unseen.
        self.audited = list(awaiting(project).values_list("pk", flat=True))
        # An index lists these, where asking for the ready ones would read each item.
        set_aside = project.items.filter(state__in=[Item.State.HELD, Item.State.EXCLUDED]).values("pk")
        ungraded = by_grade(predictions_of(fit), project, graded=False).exclude(item__in=set_aside)
        self.all = ungraded.exclude(item__in=self.audited).order_by("-priority", "-item_id")
        self.free = self.all.exclude(item__in=held_by_others(project, user).values("item"))

    def most_urgent(self, count: int) -> list[int]:
        """Ids of flagged and failed items, then of the least certain among the rest."""
        free = self.free.values_list("item", flat=True)
        ids = list(free.filter(NEEDS_A_PERSON)[:count])
        return ids + list(free.exclude(NEEDS_A_PERSON)[: count - len(ids)])


def seconds_each(rubric: Rubric, items: Sequence[Item]) -> float:
    fields = ("question", *rubric.task_kind.answer_fields)
    words = sum(len(item.work.get(field, "").split()) for item in items for field in fields)
    return 60 * words / max(len(items), 1) / WORDS_A_MINUTE + SECONDS_A_CRITERION * len(rubric.criteria)


def sitting_size(minutes: int, seconds: float) -> int:
    return min(max(round(60 * minutes / seconds), 1), MAX_SITTING)
