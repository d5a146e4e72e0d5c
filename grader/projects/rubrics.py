"""Creating a project from a rubric, and changing the rubric without losing a mark."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django.db import transaction

from grader.accounts.models import User
from grader.batches import batched, pages, update_rows
from grader.formatting import counted
from grader.projects.marks import settle_grades, usable_scores
from grader.projects.models import Project, Role
from predictions.rubric import Rubric, RubricError


class GradesAffected(Exception):
    """The new rubric would change grades, which a person must confirm."""

    def __init__(self, count: int) -> None:
        super().__init__(f"This rubric changes or reopens {counted(count, 'approved grade')}.")
        self.count = count


@transaction.atomic
def create_project(rubric: Rubric, owner: User | None, **fields: Any) -> Project:
    project = Project.objects.create(
        title=rubric.title, rubric_data=rubric.to_dict(), created_by=owner, **fields
    )
    if owner:
        project.memberships.create(user=owner, role=Role.OWNER)
    return project


@transaction.atomic
def change_rubric(
    project: Project, rubric: Rubric, *, renamed: Mapping[str, str] | None = None, confirmed: bool = False
) -> None:
    """`renamed` maps criteria's old names to their new ones, and their marks follow."""
    if rubric.kind != project.rubric.kind and project.items.exists():
        raise RubricError("A project that has items keeps its kind of task. Start a new project instead.")
    renamed = {old: new for old, new in (renamed or {}).items() if old != new}
    regraded = _regraded(project, rubric, renamed)
    if not confirmed and (affected := sum(total is not None for total in regraded.values())):
        raise GradesAffected(affected)
    project.title, project.rubric_data, project.rubric = rubric.title, rubric.to_dict(), rubric
    project.save(update_fields=["title", "rubric_data"])
    if renamed:
        _rename_criteria(project, renamed)
    for batch in batched(regraded):
        settle_grades(project, batch)
    project.touch()


def _regraded(project: Project, rubric: Rubric, renamed: Mapping[str, str]) -> dict[int, float | None]:
    """The present totals, by item id, of the grades that would add up differently."""

    # Many items have the very same scores.
    @lru_cache(maxsize=10_000)
    def new_total(scores: tuple[tuple[str, float], ...]) -> float | None:
        return rubric.total(usable_scores(rubric, _renamed(dict(scores), renamed)))

    grades = project.items.exclude(grade=None).values_list("pk", "grade_total", "grade__scores")
    return {pk: total for pk, total, scores in grades.iterator() if total != new_total(tuple(scores.items()))}


def _rename_criteria(project: Project, renamed: Mapping[str, str]) -> None:
    for rows, field in ((project.marks.all(), "scores"), (project.items.exclude(recorded={}), "recorded")):
        for batch in pages(rows.only("project", field)):
            changes = [(row.pk, json.dumps(_renamed(getattr(row, field), renamed))) for row in batch]
            update_rows(rows.model, [field], changes)


def _renamed(by_criterion: Mapping[str, Any], renamed: Mapping[str, str]) -> dict[str, Any]:
    # A criterion that takes a removed one's name must not inherit its scores.
    kept = {name: value for name, value in by_criterion.items() if name not in renamed}
    freed = {f"{name} (removed)" if name in renamed.values() else name: value for name, value in kept.items()}
    return freed | {new: by_criterion[old] for old, new in renamed.items() if old in by_criterion}
