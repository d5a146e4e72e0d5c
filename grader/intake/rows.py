"""A table of items into a project, whole or not at all."""

from collections import Counter

from grader.accounts.models import User
from grader.formatting import counted
from grader.intake import limits, mapping
from grader.intake.entries import Entry, EntryReader, entry_spool
from grader.intake.errors import IntakeError, Problems, quoted
from grader.intake.report import SIGN, OnProgress, Report, listed
from grader.intake.spool import Spool
from grader.intake.storing import store
from grader.intake.tables import Table
from grader.intake.versions import content_digest
from grader.projects.models import Project


def import_rows(
    project: Project, user: User | None, table: Table, roles: mapping.Roles, on_progress: OnProgress
) -> Report:
    rubric, kind = project.rubric, project.rubric.task_kind
    mapping.check(table, roles, mapping.choices(rubric, kind.fields), kind.answer_fields)
    reader, problems = EntryReader(table, roles, rubric), Problems(table.name)
    if max(Counter(name for _, name, _ in reader.judges).values(), default=0) > limits.ROLLOUTS:
        raise IntakeError(f"{table.name} has more than {limits.ROLLOUTS} judge columns for one criterion.")
    keys = _Keys(has_ids="id" in roles.values(), has_raters="rater" in roles.values())
    names, empty = set(), []
    with entry_spool() as spool:
        for place, entry in reader.entries(problems):
            if cause := keys.assign(entry, place, spool):
                problems.add(place, cause)
                continue
            if entry.work and not all(entry.work[field] for field in kind.answer_fields):
                empty.append(entry.key)
            names.add(entry.name)
            spool.append(entry)
            if len(spool) % 2000 == 0:
                on_progress("Checking rows", len(spool), 0)
        problems.raise_any()
        if not spool:
            raise IntakeError(f"{table.name} has no rows of work.")
        report = store(project, user, table.name, spool, names, on_progress)
    if empty:
        report.notes.append(f"{counted(len(empty), 'item')} with nothing to score: {listed(empty)}.")
    if reader.summary_rows:
        report.notes.append(f"Left out as totals: {', '.join(reader.summary_rows[:10]).lower()}.")
    if strays := [c for c, role in roles.items() if role == mapping.EXTRA and c.lower().startswith("judge.")]:
        report.notes.append(f"These name no criterion of the rubric, and give no scores: {listed(strays)}.")
    if reader.marks and (unmarked := [n for n in rubric.names if f"mark:{n}" not in roles.values()]):
        report.notes.append(f"No column holds marks for {listed(unmarked)}.")
    if kind.mirrored:
        report.notes.append(SIGN)
    return report


class _Keys:
    """Gives each row its item's key."""

    def __init__(self, *, has_ids: bool, has_raters: bool) -> None:
        self.has_ids, self.has_raters = has_ids, has_raters
        self.first: dict[str, tuple[str, int]] = {}
        self.repeats: Counter[str] = Counter()
        self.rated: set[tuple[str, str]] = set()

    def assign(self, entry: Entry, place: str, spool: Spool[Entry]) -> str | None:
        """Returns what is wrong, if anything."""
        if not self.has_ids:
            # Not the row's number, which would make a second file overwrite the first.
            entry.key = (
                next(iter(entry.identity.values()), entry.name[:200]) or content_digest(entry.work)[:10]
            )
        elif not entry.key:
            return "the id is empty."
        raters = {(entry.key, rater) for rater in entry.marks} if self.has_raters else set()
        if entry.key in self.first:
            first_place, position = self.first[entry.key]
            if raters and self.rated.isdisjoint(raters) and spool[position].work == entry.work:
                # A further rater of the same work: a row of marks alone.
                entry.work = {}
                self.rated |= raters
                return None
            if self.has_ids:
                return f"the id {quoted(entry.key)} is already used in {first_place.lower()}."
            self.repeats[entry.key] += 1
            entry.key = f"{entry.key} ({self.repeats[entry.key] + 1})"
        self.first[entry.key] = (place, len(spool))
        self.rated |= raters
        return None
