"""The way in for pages, the API and the command line. Loading a file again adds nothing twice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.accounts.models import User
from grader.intake import bundles, comparison, documents, mapping, marks_table, tables, tools
from grader.intake.errors import IntakeError
from grader.intake.handins import store_submissions
from grader.intake.report import OnProgress, Report, listed, silently
from grader.intake.rows import import_rows
from grader.intake.rubrics import read_rubric
from grader.intake.submissions import read_submissions
from grader.intake.tables.records import table_from_records
from grader.projects.models import Project
from predictions.rubric import Rubric

__all__ = ["IntakeError", "add_items", "load_comparison", "load_items", "load_marks", "read_rubric"]


@dataclass
class Source:
    """A table, with what each of its columns is taken to hold."""

    table: tables.Table
    roles: mapping.Roles
    choices: dict[str, str]
    tool: str = ""

    def correct(self, roles: Mapping[str, str]) -> None:
        self.roles |= {self.table.find(column) or column: role for column, role in roles.items()}


def load_items(
    project: Project,
    path: Path,
    user: User | None = None,
    *,
    roles: Mapping[str, str] | None = None,
    on_progress: OnProgress = silently,
) -> Report:
    """From a table, a zip, a folder or one document. `roles` corrects what columns are taken to hold."""
    if not is_table(path):
        return load_documents(project, [path], on_progress)
    sources = item_sources(project.rubric, [path])
    for source in sources:
        source.correct(roles or {})
    return load_sources(project, user, sources, on_progress)


def load_comparison(
    project: Project,
    path_a: Path,
    path_b: Path,
    user: User | None = None,
    *,
    roles: Mapping[str, str] | None = None,
    on_progress: OnProgress = silently,
) -> Report:
    sources = item_sources(project.rubric, [path_a, path_b])
    for column, role in (roles or {}).items():
        for source in [source for source in sources if source.table.find(column)] or sources:
            source.correct({column: role})
    return load_sources(project, user, sources, on_progress)


def load_marks(project: Project, path: Path, user: User | None = None) -> Report:
    source = marks_source(project.rubric, path)
    return marks_table.import_marks(project, user, source.table, source.roles, silently)


def load_documents(project: Project, paths: Sequence[Path], on_progress: OnProgress = silently) -> Report:
    with bundles.opened(paths) as files:
        submissions = read_submissions(files, on_progress)
    return store_submissions(
        project, paths[0].name if len(paths) == 1 else f"{len(paths):,} files", submissions, on_progress
    )


def add_items(project: Project, rows: Sequence[Mapping[str, Any]], user: User | None = None) -> Report:
    """Each row is what one line of a JSON Lines file would hold."""
    table = table_from_records("the request", lambda: enumerate(rows, 1), "Item")
    roles = mapping.suggest(table, project.rubric, project.rubric.task_kind.fields)
    return import_rows(project, user, table, roles, silently)


def is_table(path: Path) -> bool:
    suffix = path.suffix.lower()
    return (
        suffix in tables.FORMATS
        and not path.is_dir()
        and (suffix not in documents.FORMATS or _has_header(path))
    )


def item_sources(rubric: Rubric, paths: Sequence[Path]) -> list[Source]:
    """One source of items, or two to be joined, which a comparison may also find in one file."""
    read = [tools.recognised(tables.read_table(path, mapping.expected_headings(rubric))) for path in paths]
    kind = rubric.task_kind
    if kind.mirrored and (len(read) == 2 or not read[0][0].find(*mapping.HEADINGS["answer_a"])):
        read = [
            (part, tool)
            for table, tool in read
            for part in (tools.by_system(table) if tool or len(paths) == 1 else [table])
        ]
    if len(read) > 2:
        systems = listed([table.name for table, _ in read])
        raise IntakeError(f"A comparison takes two systems, and these are {len(read)}: {systems}.")
    fields = comparison.FIELDS if len(read) == 2 else kind.fields
    offered = mapping.choices(rubric, fields)
    return [Source(t, mapping.suggest(t, rubric, fields, people=not tool), offered, tool) for t, tool in read]


def marks_source(rubric: Rubric, path: Path) -> Source:
    table = tables.read_table(path, mapping.expected_headings(rubric))
    return Source(table, marks_table.suggest(table, rubric), marks_table.choices(rubric))


def load_sources(
    project: Project, user: User | None, sources: Sequence[Source], on_progress: OnProgress
) -> Report:
    mapped = [(source.table, source.roles) for source in sources]
    if len(mapped) == 2:
        return comparison.import_comparison(project, user, mapped[0], mapped[1], on_progress)
    return import_rows(project, user, *mapped[0], on_progress)


def _has_header(path: Path) -> bool:
    """A .txt file is an essay, unless it is a spreadsheet's "text" with a column of work among others."""
    try:
        table = tables.read_table(path)
    except IntakeError:
        return False
    return len(table.columns) > 1 and bool(table.find("text", "essay", "response", "answer_a"))
