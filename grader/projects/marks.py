"""Saving and undoing marks, and the grades that follow from them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from grader.batches import batched, give_ids, insert_models, update_rows
from grader.projects.models import Item, Mark, Project
from predictions.rubric import Rubric

MAX_COMMENT_LENGTH = 20_000


class MarkError(ValueError):
    """The mark cannot be stored; the message says why."""


class GradeChanged(MarkError):
    """Someone else graded the item after this person opened it."""

    def __init__(self, theirs: Mark) -> None:
        super().__init__(f"{theirs.marker} graded this in the meantime.")
        self.theirs = theirs


def checked_scores(rubric: Rubric, scores: Mapping[str, object]) -> dict[str, float]:
    criteria = {criterion.name: criterion for criterion in rubric.criteria}
    if not scores:
        raise MarkError("Give at least one score.")
    checked = {}
    for name, score in scores.items():
        if name not in criteria:
            raise MarkError(f"The rubric has no criterion called “{name}”.")
        if isinstance(score, bool) or not isinstance(score, int | float) or not criteria[name].allows(score):
            raise MarkError(f"{score} is not a score that “{name}” allows.")
        checked[name] = float(criteria[name].nearest(score))
    return checked


def usable_scores(rubric: Rubric, scores: Mapping[str, float]) -> dict[str, float]:
    """A stored mark's scores, less any that an edit to the rubric has left off its scales."""
    return {c.name: scores[c.name] for c in rubric.criteria if c.name in scores and c.allows(scores[c.name])}


def teaching_marks(project: Project) -> QuerySet[Mark]:
    """Each person's latest own judgement of each item's present text."""
    return project.marks.filter(
        current=True, accepted=False, item__state=Item.State.READY, work_digest=F("item__digest")
    )


@transaction.atomic
def save_mark(project: Project, mark: Mark, *, seen_grade_id: int | None) -> Mark:
    """Store one new mark, unless it would replace a grade that its author has not seen.

    A mark whose token is already stored is a retry, and the stored one comes back.
    """
    item = project.items.select_for_update().only("project", "grade", "digest").get(pk=mark.item_id)
    if mark.token and (stored := item.marks.filter(token=mark.token).first()):
        return stored
    theirs = item.grade if item.grade_id != seen_grade_id else None
    if (
        theirs
        and not mark.second_opinion
        and (theirs.author_id, theirs.rater) != (mark.author_id, mark.rater)
    ):
        raise GradeChanged(theirs)
    add_marks(project, [mark])
    return mark


@transaction.atomic
def add_marks(project: Project, marks: Sequence[Mark]) -> None:
    """Store unsaved marks, all or none. Each needs `item`, `scores`, `chosen` and `blind`."""
    for batch in batched(marks):
        item_ids = {mark.item_id for mark in batch}
        locked = project.items.select_for_update().filter(pk__in=item_ids).order_by("pk")
        digests = dict(locked.values_list("pk", "digest"))
        for mark in batch:
            _complete(project, mark, digests[mark.item_id])
        insert_models(batch)
        settle_grades(project, item_ids)
    project.touch()


def add_marked_items(project: Project, items: Sequence[Item], marks: Sequence[Mark]) -> None:
    """Store new items, which have ids, with their marks. Each is written once, with its grade in place."""
    give_ids(marks)
    history = _by_item(marks)
    for item in items:
        own = history[item.pk]
        for mark in own:
            _complete(project, mark, item.digest)
        current, item.grade_id, item.grade_total = _outcome(project.rubric, own)
        for mark in own:
            mark.current = mark.pk in current
    insert_models(items)
    insert_models(marks)


def undo_mark(project: Project, mark: Mark) -> None:
    undo_marks(project, project.marks.filter(pk=mark.pk))


def undo_marks(project: Project, marks: QuerySet[Mark]) -> int:
    """They stay in the history, and whatever stood before them stands again. Returns how many there were."""
    marks, count = marks.filter(undone_at=None), 0
    for batch in batched(sorted(marks.values_list("item", "pk"))):
        item_ids, mark_ids = zip(*batch, strict=True)
        with transaction.atomic():
            list(Item.objects.select_for_update().filter(pk__in=item_ids).order_by("pk").values_list("pk"))
            standing = Mark.objects.filter(pk__in=mark_ids, undone_at=None)
            count += standing.update(undone_at=timezone.now(), current=False)
            settle_grades(project, item_ids)
            project.touch()
    return count


def settle_grades(project: Project, item_ids: Iterable[int]) -> None:
    """Derive each item's grade, and each person's current mark, from the history."""
    item_ids = list(item_ids)
    standing = Mark.objects.filter(item__in=item_ids, undone_at=None).order_by("pk")
    fields = ("id", "item_id", "author_id", "rater", "current", "second_opinion", "scores")
    history, grades, switched = _by_item(standing.values_list(*fields, named=True)), [], []
    for item_id in item_ids:
        marks = history[item_id]
        current, grade_id, total = _outcome(project.rubric, marks)
        switched += [(mark.id, not mark.current) for mark in marks if mark.current != (mark.id in current)]
        grades.append((item_id, grade_id, total))
    update_rows(Mark, ["current"], switched)
    update_rows(Item, ["grade", "grade_total"], grades)


def _complete(project: Project, mark: Mark, work_digest: str) -> None:
    if len(mark.comment) > MAX_COMMENT_LENGTH or "\0" in mark.comment:
        raise MarkError(f"A comment is plain text of at most {MAX_COMMENT_LENGTH:,} characters.")
    mark.project_id = project.pk
    mark.scores = checked_scores(project.rubric, mark.scores)
    mark.work_digest = mark.work_digest or work_digest


def _by_item(marks: Iterable[Any]) -> defaultdict[int, list[Any]]:
    history = defaultdict(list)
    for mark in marks:
        history[mark.item_id].append(mark)
    return history


def _outcome(rubric: Rubric, marks: Sequence[Any]) -> tuple[set[int], int | None, float | None]:
    """From one item's marks, oldest first: each person's latest and the grade, by id, and its total."""
    current = set({(mark.author_id, mark.rater): mark.id for mark in marks}.values())
    graders = [mark for mark in marks if not mark.second_opinion] or marks[:1]
    if not graders:
        return current, None, None
    return current, graders[-1].id, rubric.total(usable_scores(rubric, graders[-1].scores))
