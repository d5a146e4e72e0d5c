"""Writing checked rows into a project. Storing the same rows again changes nothing."""

from collections.abc import Iterable, Iterator

from django.db import transaction

from grader.accounts.models import User
from grader.batches import analyse, batched, give_ids
from grader.intake import matching, redaction, versions
from grader.intake.entries import Entry
from grader.intake.imported_marks import new_marks, store_marks
from grader.intake.models import Case, Handin, Version
from grader.intake.people import are_two_people
from grader.intake.redaction import Redactor
from grader.intake.report import OnProgress, Report
from grader.intake.saving import saving
from grader.intake.spool import Spool
from grader.intake.versions import content_digest, keep_present_version
from grader.projects.marks import add_marked_items
from grader.projects.models import Item, Mark, Project

ANALYSE_AT_SIZES = (3000, 30_000)


def store(
    project: Project,
    user: User | None,
    source: str,
    entries: Spool[Entry],
    names: Iterable[str],
    on_progress: OnProgress,
) -> Report:
    report, at_first = Report(), project.items.count()
    rows = _following_reassigned(entries, versions.owners(project))
    with (
        redaction.importing(project, names) as redactor,
        saving(project, source, batched(rows), len(entries), on_progress) as batches,
    ):
        for batch in batches:
            before = at_first + report.added
            # Made before the transaction, since removing names is the slow part.
            fresh = {entry.key: _new_item(project, entry, redactor) for entry in batch if entry.work}
            _store_batch(project, user, batch, fresh, redactor, report)
            if any(before < size <= at_first + report.added for size in ANALYSE_AT_SIZES):
                analyse(Item)
    return report


def _following_reassigned(entries: Iterable[Entry], owners: versions.Owners) -> Iterator[Entry]:
    """A row that a person gave to another student stays that student's, whatever the file says."""
    # Kept for a further rater's row, which has no work to know it by.
    moved: dict[str, Item] = {}
    for entry in entries:
        if owners and (owner := owners.get((entry.key, content_digest(entry.work)))):
            moved[entry.key] = owner
        if owner := moved.get(entry.key):
            entry.key, entry.name, entry.identity = owner.key, "", {}
        yield entry


def _new_item(project: Project, entry: Entry, redactor: Redactor) -> Item:
    details = {
        "name": entry.name,
        "identity": entry.identity,
        "extra": entry.extra,
        "recorded": entry.recorded,
    }
    item = Item(project_id=project.pk, key=entry.key, **details)
    redactor.put_work(item, entry.work, None)
    return item


@transaction.atomic
def _store_batch(
    project: Project,
    user: User | None,
    batch: list[Entry],
    fresh: dict[str, Item],
    redactor: Redactor,
    report: Report,
) -> None:
    project.lock()
    stored = project.items.filter(key__in={entry.key for entry in batch})
    items = {item.key: item for item in stored.select_related("handin", "grade")}
    outdated, changed = set(), False
    for entry in batch:
        if entry.work and entry.key in items:
            item = items[entry.key]
            if item.work == entry.work or _replace_work(project, item, entry, redactor, report):
                changed |= _update_details(project, item, entry, redactor) or entry.key in report.replaced
            else:
                outdated.add(entry.key)
    known = [(items[e.key], e) for e in batch if e.key in items and e.key not in outdated]
    store_marks(project, user, known, report)
    created = [item for key, item in fresh.items() if key not in items]
    give_ids(created)
    marked = [(fresh[entry.key], entry) for entry in batch if entry.key not in items]
    add_marked_items(project, created, new_marks(project, user, marked, [], report))
    report.left_out += matching.link(project, redactor.class_list, created)
    if created or changed:
        project.touch()
    report.keys.update(fresh)
    report.added += len(created)


def _replace_work(project: Project, item: Item, entry: Entry, redactor: Redactor, report: Report) -> bool:
    """Graded work keeps its text, unless the grade came from a file and this row brings its own."""
    digest = content_digest(entry.work)
    if item.versions.filter(digest=digest).exists():
        # A person has already been shown this text, and chose another.
        return False
    is_open = item.grade is None or (item.grade.chosen == Mark.Chosen.IMPORTED and entry.marks)
    # Each class's file may number its rows from 1.
    stranger = are_two_people(item.name, entry.name)
    if is_open and not stranger:
        redactor.put_work(item, entry.work, getattr(item, "handin", None))
        item.recorded, item.held_reason = entry.recorded, ""
        item.state = Item.State.READY if item.state == Item.State.HELD else item.state
        item.save(update_fields=["work", "redacted", "digest", "recorded", "state", "held_reason"])
        item.versions.update(used=False)
        report.replaced.add(item.key)
        return True
    keep_present_version(item)
    label = f"Same id, but from {entry.name}"[:255] if stranger else "New version"
    Version.objects.create(item=item, label=label, digest=digest, work=entry.work)
    Handin.objects.update_or_create(item=item, defaults={"project": project, "case": Case.REPLACED})
    report.replaced.add(item.key)
    report.waiting.add(item.key)
    return False


def _update_details(project: Project, item: Item, entry: Entry, redactor: Redactor) -> bool:
    details = {
        "name": entry.name or item.name,
        "identity": item.identity | entry.identity,
        "extra": item.extra | entry.extra,
        "recorded": entry.recorded or item.recorded,
    }
    changed = {field: value for field, value in details.items() if getattr(item, field) != value}
    if changed:
        Item.objects.filter(pk=item.pk).update(**changed)
    if changed.keys() & {"name", "identity"}:
        item.refresh_from_db(fields=list(changed))
        matching.link_one(project, redactor.class_list, item)
        redaction.refresh(project, item, redactor)
    return bool(changed)
