"""The piles that items are handed out from. The pile decides what a mark records about how it was chosen."""

import random
from collections.abc import Iterator

from django.db.models import Exists, F, OuterRef, QuerySet
from django.http import Http404
from django.urls import reverse

from grader.accounts.models import User
from grader.projects.models import Item, Mark, Project
from grader.queries import row_ids
from grader.review.audits import awaiting, name_of
from grader.review.layouts import layout_of
from grader.review.models import Sighting
from grader.runs.results import current_fit


class Pile:
    name: str
    heading: str
    purpose = ""
    # The prediction, any grade and the writer's name are kept from the page.
    blind = False
    # No two people are handed the same item.
    exclusive = True
    # Marks from this pile leave an existing grade alone.
    keeps_grades = False
    # The states in which an item may be marked.
    states: tuple[str, ...] = (Item.State.READY,)

    def __init__(self, project: Project, user: User) -> None:
        self.project, self.user = project, user

    @property
    def url(self) -> str:
        return reverse(f"review:{self.name}", args=[self.project.pk])

    @property
    def title(self) -> str:
        return self.heading.format(verb=layout_of(self.project.rubric).verb)

    @property
    def desk(self) -> str:
        """The name of the template for its end."""
        return self.name.partition("-")[0]

    def pending(self) -> QuerySet[Item]:
        """The items that still need what this pile is for."""
        return self.project.items.filter(state__in=self.states).exclude(pk__in=awaiting(self.project))

    def refills(self, free: QuerySet[Item]) -> Iterator[int]:
        """Ids to hand out next, best first, from the pending items that nobody has. None if filled once."""
        return iter(())

    def chosen(self, item: Item) -> str:
        return Mark.Chosen.PICKED


class Picked(Pile):
    """One item that a person opened for themselves."""

    name = "picked"
    heading = "Grade"
    # A scan cannot be scored, but a person can read it and give the grade.
    states = (Item.State.READY, Item.State.HELD)

    @property
    def url(self) -> str:
        return reverse("review:results", args=[self.project.pk])


class Rewrites(Pile):
    name = "rewrite"
    heading = "Held feedback"
    purpose = "Edit each to fit its grade, or keep it as it is."


class Flagged(Pile):
    name = "sitting"
    heading = "Review"
    purpose = "The bars show how likely you are to give each score. The one in full colour is suggested."

    def pending(self) -> QuerySet[Item]:
        return super().pending().filter(grade_total=None)

    def chosen(self, item: Item) -> str:
        return Mark.Chosen.FLAGGED


class Suggested(Pile):
    name = "mark"
    heading = "{verb}"
    blind = True

    def pending(self) -> QuerySet[Item]:
        return super().pending().filter(grade_total=None)

    def refills(self, free: QuerySet[Item]) -> Iterator[int]:
        unseen = free.exclude(Exists(Sighting.objects.filter(item=OuterRef("pk"), user=self.user)))
        fit = current_fit(self.project)
        suggested = fit.suggested if fit else []
        available = set(unseen.filter(pk__in=suggested).values_list("pk", flat=True))
        yield from (item_id for item_id in suggested if item_id in available)
        # Files are often sorted by class or by score, so the first few would not be varied.
        ids = self.project.items.filter(state=Item.State.READY).order_by("pk").values_list("pk", flat=True)
        start = random.randint(ids.first() or 0, ids.last() or 0)
        for items in (unseen.filter(pk__gte=start), unseen, free):
            yield from _first_few(items)

    def chosen(self, item: Item) -> str:
        return Mark.Chosen.SUGGESTED


class SecondOpinions(Pile):
    name = "second"
    heading = "Second opinions"
    purpose = "Someone else has marked these. Your blind marks measure agreement and change no grade."
    blind = keeps_grades = True
    exclusive = False

    def pending(self) -> QuerySet[Item]:
        mine = Mark.objects.filter(item=OuterRef("pk"), author=self.user, rater="", undone_at=None)
        graded = super().pending().filter(grade__accepted=False, grade__work_digest=F("digest"))
        return graded.filter(grade__project=self.project).exclude(Exists(mine))

    def refills(self, free: QuerySet[Item]) -> Iterator[int]:
        """In one order for everyone, so that several people's marks overlap."""
        return iter(free.order_by("grade").values_list("pk", flat=True)[:5])

    def chosen(self, item: Item) -> str:
        """The item is here because of its first mark, so it carries the same bias."""
        flagged = item.grade and item.grade.chosen == Mark.Chosen.FLAGGED
        return Mark.Chosen.FLAGGED if flagged else Mark.Chosen.SUGGESTED


class Audited(Pile):
    purpose = "Drawn at random, and marked without seeing any suggestion."
    blind = keeps_grades = True

    def __init__(self, project: Project, user: User, audit_id: int) -> None:
        super().__init__(project, user)
        audit = project.audits.filter(pk=audit_id).first()
        if audit is None:
            raise Http404
        self.audit, self.name, self.heading = audit, f"audit-{audit_id}", name_of(audit).capitalize()

    @property
    def url(self) -> str:
        return reverse("review:audit", args=[self.project.pk, self.audit.pk])

    def pending(self) -> QuerySet[Item]:
        return awaiting(self.project, self.audit)

    def refills(self, free: QuerySet[Item]) -> Iterator[int]:
        return _first_few(free)

    def chosen(self, item: Item) -> str:
        return Mark.Chosen.RANDOM


PILES = {pile.name: pile for pile in (Picked, Rewrites, Flagged, Suggested, SecondOpinions)}


def pile_named(project: Project, user: User, name: str) -> Pile:
    if name.startswith("audit-") and (ids := row_ids(name.removeprefix("audit-"))):
        return Audited(project, user, ids[0])
    if name not in PILES:
        raise Http404
    return PILES[name](project, user)


def _first_few(items: QuerySet[Item]) -> Iterator[int]:
    return iter(items.order_by("pk").values_list("pk", flat=True)[:5])
