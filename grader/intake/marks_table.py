"""Marks from a table of their own, matched to items that are already in the project."""

from collections import defaultdict
from pathlib import PurePosixPath

from django.db import transaction

from grader.accounts.models import User
from grader.batches import batched, pages
from grader.intake import mapping, roster
from grader.intake.entries import Entry, EntryReader
from grader.intake.errors import IntakeError, Problems, quoted
from grader.intake.imported_marks import store_marks
from grader.intake.people import Directory
from grader.intake.report import SIGN, OnProgress, Report, listed
from grader.intake.saving import saving
from grader.intake.tables import Table
from grader.projects.models import Item, Project
from predictions.rubric import Rubric


def choices(rubric: Rubric) -> dict[str, str]:
    offered = mapping.choices(rubric, ()).items()
    return {
        role: label for role, label in offered if not role.startswith(("judge:", "share:", mapping.EXTRA))
    }


def suggest(table: Table, rubric: Rubric) -> mapping.Roles:
    offered = choices(rubric)
    roles = {
        c: role if role in offered else mapping.SKIP for c, role in mapping.suggest(table, rubric, ()).items()
    }
    for role, headings in (("id", ("file", "file name")), ("comment", ("comment", "comments", "feedback"))):
        if role not in roles.values() and (column := table.find(*headings)) and roles[column] == mapping.SKIP:
            roles[column] = role
    return roles


def import_marks(
    project: Project, user: User | None, table: Table, roles: mapping.Roles, on_progress: OnProgress
) -> Report:
    rubric = project.rubric
    mapping.check(
        table, roles, choices(rubric), () if set(mapping.PERSON_ROLES) & set(roles.values()) else ("id",)
    )
    if not any(role.startswith("mark:") for role in roles.values()):
        raise IntakeError(f"{table.name} has no column named after a criterion: {listed(rubric.names)}.")
    finder, problems = _Finder(project, roster.platform_of(table)), Problems(table.name)
    marked: list[tuple[Item, Entry]] = []
    seen: dict[tuple[int, str], str] = {}
    for place, entry in EntryReader(table, roles, rubric).entries(problems):
        if not entry.marks:
            continue
        found, who = finder.find(entry), quoted(entry.key or entry.name or " ".join(entry.identity.values()))
        if len(found) != 1:
            problems.add(place, f"{who} fits several items. Give its id." if found else f"no item is {who}.")
        elif finder.names_another(entry, found[0]):
            owner = found[0].name
            problems.add(place, f"the id {who} is {owner}’s, but the row names {quoted(entry.name)}.")
        elif earlier := next(filter(None, (seen.get((found[0].pk, rater)) for rater in entry.marks)), None):
            problems.add(
                place, f"{who} is already marked in {earlier.lower()}. Add a “rater” column for two."
            )
        else:
            seen |= {(found[0].pk, rater): place for rater in entry.marks}
            marked.append((found[0], entry))
    problems.raise_any()
    report = Report(notes=[SIGN] if rubric.task_kind.mirrored else [])
    with saving(project, table.name, batched(marked), len(marked), on_progress) as batches:
        for batch in batches:
            with transaction.atomic():
                project.lock()
                store_marks(project, user, batch, report)
    return report


class _Finder:
    def __init__(self, project: Project, platform: str) -> None:
        self.platform = platform
        stored = project.items.only("project", "key", "digest", "name", "identity")
        self.by_key = {item.key: item for batch in pages(stored) for item in batch}
        self.people = Directory(item for item in self.by_key.values() if item.name or item.identity)
        self.by_alias: dict[str, list[Item]] = defaultdict(list)
        for item in self.by_key.values():
            for alias in {
                item.key,
                *(item.identity.get(field) for field in ("id", "login", "email", "number")),
            }:
                if alias:
                    self.by_alias[alias.casefold()].append(item)

    def names_another(self, entry: Entry, item: Item) -> bool:
        """Two files' ids may be row numbers, in different orders."""
        named = self.people.find(entry.name, {}) if item.name else []
        return bool(named) and item not in named

    def find(self, entry: Entry) -> list[Item]:
        if not entry.key:
            return self.people.find(entry.name, entry.identity)
        if entry.key in self.by_key:
            return [self.by_key[entry.key]]
        key = roster.platform_id(self.platform, entry.key)
        without_suffix = key.removesuffix(PurePosixPath(key).suffix) if not key[-1:].isdigit() else key
        found = self.by_alias.get(key.casefold()) or self.by_alias.get(without_suffix.casefold())
        # Work that came as loose files has no id, so there a gradebook's name is all there is to go by.
        return found or [
            item for item in self.people.find(entry.name, entry.identity) if "id" not in item.identity
        ]
