"""Marks that come from a file: stored once, and never over a grade given in the app."""

from collections.abc import Sequence

from grader.accounts.models import User
from grader.intake.entries import Entry
from grader.intake.report import Report
from grader.projects.marks import add_marks, usable_scores
from grader.projects.models import Item, Mark, Project

FILE_RATER = "the imported file"


def store_marks(
    project: Project, user: User | None, marked: Sequence[tuple[Item, Entry]], report: Report
) -> None:
    """Call inside a transaction."""
    marked = [(item, entry) for item, entry in marked if entry.marks]
    history = list(Mark.objects.filter(item__in=[item.pk for item, _ in marked]).order_by("pk"))
    if new := new_marks(project, user, marked, history, report):
        add_marks(project, new)


def new_marks(
    project: Project,
    user: User | None,
    marked: Sequence[tuple[Item, Entry]],
    history: Sequence[Mark],
    report: Report,
) -> list[Mark]:
    """Unsaved: what the rows say that is not yet in these items' `history`."""
    imported = {(mark.item_id, mark.rater): mark for mark in history if mark.chosen == Mark.Chosen.IMPORTED}
    grades = {mark.item_id: mark for mark in history if not mark.second_opinion and not mark.undone_at}
    new = []
    for item, entry in marked:
        for position, (rater, given) in enumerate(entry.marks.items()):
            report.marked.setdefault(item.key, set()).update(given)
            comment = "" if position else entry.comment
            earlier = imported.get((item.pk, rater or FILE_RATER)) or imported.get((item.pk, rater))
            scores = _still_standing(project, earlier, item) | given
            if earlier and (earlier.scores, earlier.comment, earlier.work_digest) == (
                scores,
                comment,
                item.digest,
            ):
                continue
            grade = grades.get(item.pk)
            stands = grade is None or (grade.chosen == Mark.Chosen.IMPORTED and grade.rater == rater)
            mark = Mark(
                item_id=item.pk,
                author_id=user.pk if user else None,
                # Under her own name it would take the place of the mark that she gave in the app.
                rater=rater if stands else rater or FILE_RATER,
                scores=scores,
                comment=comment,
                chosen=Mark.Chosen.IMPORTED,
                blind=True,
                second_opinion=not stands,
                work_digest=item.digest,
            )
            imported[item.pk, mark.rater] = mark
            grades.setdefault(item.pk, mark)
            new.append(mark)
    report.marks += len(new)
    return new


def _still_standing(project: Project, earlier: Mark | None, item: Item) -> dict[str, float]:
    """A file that is silent on a criterion leaves its imported mark as it was."""
    if earlier is None or earlier.undone_at or earlier.work_digest != item.digest:
        return {}
    return usable_scores(project.rubric, earlier.scores)
