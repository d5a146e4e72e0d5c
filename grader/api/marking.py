"""Storing a request's marks: each once, and none over another person's grade unasked."""

from django.db import transaction
from ninja.errors import HttpError
from pydantic import Field, StrictFloat

from grader.accounts.models import User
from grader.api.requests import Body
from grader.intake.errors import quoted
from grader.projects.marks import MarkError, add_marks, checked_scores
from grader.projects.models import Item, Mark, Project
from grader.review.audits import awaiting
from grader.review.sightings import seen_by


class NewMark(Body):
    item: str = Field(description="The item's id.")
    scores: dict[str, StrictFloat] = Field(description="By criterion. In a comparison, positive favours A.")
    rater: str = Field("", max_length=200, description="Who gave it, if not the token's holder.")
    comment: str = Field("", description="A private note, never shown to a student.")
    both_bad: bool = False
    blind: bool = Field(True, description="The marker had not seen the prediction.")
    audit: bool = Field(False, description="This is the mark that an audit is waiting for.")
    second_opinion: bool = Field(False, description="Leave the item's grade as it is.")
    replaces: int | None = Field(None, description="The id of the mark that is the grade, to overrule it.")


@transaction.atomic
def store_marks(project: Project, user: User, sent: list[NewMark]) -> list[Mark]:
    """The stored mark for each one sent, in order."""
    if len({(new.item, new.rater) for new in sent}) < len(sent):
        raise MarkError("One marker has two marks for the same item.")
    locked = project.items.select_for_update().filter(key__in=[new.item for new in sent]).order_by("pk")
    items = {item.key: item for item in locked.only("project", "key", "digest", "grade")}
    desk = _Desk(project, user, list(items.values()))
    marks = []
    for new in sent:
        try:
            if new.item not in items:
                raise MarkError("The project has no such item.")
            marks.append(desk.mark(items[new.item], new))
        except MarkError as error:
            raise MarkError(f"Item {quoted(new.item)}: {error}") from None
    if unsaved := [mark for mark in marks if mark.pk is None]:
        add_marks(project, unsaved)
    return marks


class _Desk:
    """What is already known of the items, fetched once for the whole request."""

    def __init__(self, project: Project, user: User, items: list[Item]) -> None:
        self.rubric, self.user = project.rubric, user
        ids = [item.pk for item in items]
        history = Mark.objects.filter(item__in=ids).select_related("author").in_bulk()
        self.grades = {item.pk: history[item.grade_id] for item in items if item.grade_id}
        self.latest = {(m.item_id, m.rater): m for m in history.values() if m.current and m.author == user}
        self.awaited = set(awaiting(project).filter(pk__in=ids).values_list("pk", flat=True))
        self.seen = seen_by(user, ids)

    def mark(self, item: Item, new: NewMark) -> Mark:
        mark = Mark(
            item=item,
            author=self.user,
            scores=checked_scores(self.rubric, new.scores),
            chosen=Mark.Chosen.RANDOM if new.audit else Mark.Chosen.IMPORTED,
            blind=new.blind and bool(new.rater or item.pk not in self.seen),
            work_digest=item.digest,
            **new.model_dump(include={"rater", "comment", "both_bad", "second_opinion"}),
        )
        earlier, grade = self.latest.get((item.pk, new.rater)), self.grades.get(item.pk)
        overrules = bool(grade and grade.pk and grade.pk == new.replaces and grade != earlier)
        awaited = new.audit and item.pk in self.awaited
        if earlier and _content(earlier) == _content(mark) and not (overrules or awaited):
            return earlier
        if new.audit:
            self._take_for_audit(mark)
        if grade and not overrules:
            if grade.author != self.user and not (new.audit or new.second_opinion):
                raise HttpError(
                    409,
                    f"{grade.marker} has graded {quoted(item.key)}. "
                    f"Set `second_opinion`, or set `replaces` to {grade.pk}.",
                )
            mark.second_opinion |= new.audit or grade.rater != new.rater
        if grade is None or not mark.second_opinion:
            self.grades[item.pk] = mark
        return mark

    def _take_for_audit(self, mark: Mark) -> None:
        if mark.item_id not in self.awaited:
            raise MarkError("No audit is waiting for it.")
        if self.rubric.total(mark.scores) is None:
            raise MarkError("An audit needs a score for every counted criterion.")
        self.awaited.remove(mark.item_id)


def _content(mark: Mark) -> tuple[object, ...]:
    return mark.scores, mark.comment, mark.both_bad, mark.work_digest, mark.chosen == Mark.Chosen.RANDOM
