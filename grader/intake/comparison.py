"""Two systems' result files, made into one item for each question."""

import json
from pathlib import PurePath
from typing import Any

from grader.accounts.models import User
from grader.intake import mapping
from grader.intake.entries import Entry, EntryReader, entry_spool
from grader.intake.errors import IntakeError, Problems
from grader.intake.joining import Join, Side, join
from grader.intake.merging import Merger
from grader.intake.report import OnProgress, Report
from grader.intake.spool import Spool
from grader.intake.storing import store
from grader.intake.tables import FORMATS, Table
from grader.projects.models import Project
from predictions.kinds.base import BACKGROUND_FIELDS
from predictions.rubric import Criterion, Rubric

FIELDS = (*BACKGROUND_FIELDS, "text")
JOIN_REPORT = "join"
Mapped = tuple[Table, mapping.Roles]


def import_comparison(
    project: Project, user: User | None, a: Mapped, b: Mapped, on_progress: OnProgress
) -> Report:
    rubric = project.rubric
    if not rubric.task_kind.mirrored:
        raise IntakeError('Comparing two files needs a rubric whose kind is "pair".')
    with entry_spool() as rows_a, entry_spool() as rows_b, entry_spool() as pairs:
        sides = _read(rubric, *a, rows_a, on_progress), _read(rubric, *b, rows_b, on_progress)
        joined = join(*sides)
        if not joined.pairs:
            raise IntakeError(
                f"{a[0].name} and {b[0].name} have no id or question in common.", joined.notes()[1:]
            )
        merger = Merger(rubric, joined, *sides)
        for entry in merger.entries():
            pairs.append(entry)
        report = store(project, user, f"{a[0].name} and {b[0].name}", pairs, (), on_progress)
        report.notes += [*joined.notes(), *merger.notes()]
    _record_join(project, [_system_name(a[0]), _system_name(b[0])], joined, bool(report.replaced))
    report.notes.append(f"A is {a[0].name} and B is {b[0].name}. A positive score means that A is better.")
    return report


def _record_join(project: Project, systems: list[str], joined: Join, has_replaced: bool) -> None:
    """Questions that made no pair become no items, so only this record can tell the verdict's reader."""
    # The same files again must not undo names that a person gave.
    are_others = has_replaced and systems != last_join(project)["systems"]
    if are_others or (project.name_a, project.name_b) == ("A", "B"):
        project.name_a, project.name_b = systems if systems[0] != systems[1] else ("A", "B")
        project.save(update_fields=["name_a", "name_b"])
    record = json.dumps({"systems": systems, "left_out": joined.left_out()})
    project.reports.update_or_create(name=JOIN_REPORT, defaults={"figures_json": record})


def last_join(project: Project) -> dict[str, Any]:
    """The names of the two files that were joined last, and how many questions made no pair."""
    stored = project.reports.filter(name=JOIN_REPORT).first()
    return json.loads(stored.figures_json) if stored else {"systems": [], "left_out": Join("id").left_out()}


def _system_name(table: Table) -> str:
    suffix = PurePath(table.name).suffix
    return (table.name.removesuffix(suffix) if suffix.lower() in FORMATS else table.name)[:200]


def _read(
    rubric: Rubric, table: Table, roles: mapping.Roles, rows: Spool[Entry], on_progress: OnProgress
) -> Side:
    mapping.check(table, roles, mapping.choices(rubric, FIELDS), ("text",))
    if not {"id", "question"} & set(roles.values()):
        raise IntakeError(f"{table.name} has no “id” or “question” column to join by.")
    # A judge's score for one answer is on that judge's own scale.
    any_scale = tuple(Criterion(name=name, min=-1e6, max=1e6) for name in rubric.names)
    roles = {
        column: role.replace("share:", "judge:", role.startswith("share:")) for column, role in roles.items()
    }
    side, problems = Side(table.name, rows), Problems(table.name)
    for _, entry in EntryReader(table, roles, rubric.model_copy(update={"criteria": any_scale})).entries(
        problems
    ):
        side.add(entry)
        if len(rows) % 2000 == 0:
            on_progress(f"Checking {table.name}"[:100], len(rows), 0)
    problems.raise_any()
    return side
