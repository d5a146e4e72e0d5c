"""What a person can do about one item on the reconciliation page. None of it changes a grade."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from django.db import transaction

from grader.intake import handins, limits, matching, redaction
from grader.intake.bundles import File
from grader.intake.documents import Extract, extract
from grader.intake.entries import natural_name
from grader.intake.errors import IntakeError
from grader.intake.models import Handin, Student
from grader.intake.redaction import Redactor
from grader.intake.report import Report, silently
from grader.intake.submissions import Submission, names_in
from grader.intake.text import clean
from grader.intake.versions import keep_present_version, version_of
from grader.projects.models import Item, Project


@transaction.atomic
def use_versions(project: Project, item: Item, version_ids: Sequence[int]) -> None:
    versions = list(item.versions.filter(pk__in=version_ids).order_by("pk"))
    if not any(version.text for version in versions):
        raise IntakeError("Tick at least one file that has text in it.")
    _check_length(sum(len(version.text) for version in versions))
    handins.use(project, item, handins.handin_of(project, item), versions, Redactor(project))


@transaction.atomic
def replace_work(project: Project, item: Item, label: str, read: Extract) -> None:
    if not read.text or read.fault:
        raise IntakeError(f"{label} was not used. {read.note}")
    keep_present_version(item)
    fresh = version_of(label, read)
    version = item.versions.filter(digest=fresh.digest).first() or fresh
    version.item = item
    version.save()
    handin = handins.handin_of(project, item)
    handin.hidden = sorted({*handin.hidden, *names_in(label, read)} - {"", item.name})
    handins.use(project, item, handin, [version], Redactor(project))


def from_file(path: Path) -> Extract:
    return extract(path.name, File(path.name, path.stat().st_size, path.read_bytes).read)


def typed(text: str) -> Extract:
    text = clean(text)
    _check_length(len(text))
    if not text:
        raise IntakeError("Paste or type the work first.")
    return Extract(text)


def paste(project: Project, name: str, text: str) -> Report:
    """Under a name that is already in the project, it is that student's new version."""
    read, name = typed(text), natural_name(clean(name))
    key = name[:200] or f"pasted-{hashlib.sha256(read.text.encode()).hexdigest()[:8]}"
    return handins.store_submissions(
        project, "the pasted text", [Submission(key, name, files=[("Pasted text", read)])], silently
    )


@transaction.atomic
def open_item_for(project: Project, student: Student) -> Item:
    """For work that came by another way than the platform: an item for it to be added to."""
    item = Item(project=project, key=_key_for(project, student), late=True)
    item.set_work({"text": ""})
    item.save()
    matching.attach(student, item)
    return item


@transaction.atomic
def set_left_out(project: Project, item: Item, left_out: bool) -> None:
    back = Item.State.HELD if item.held_reason else Item.State.READY
    item.state = Item.State.EXCLUDED if left_out else back
    item.save(update_fields=["state"])
    for student in project.students.filter(item=item):
        set_opted_out(project, student, left_out)
    project.touch()


@transaction.atomic
def set_opted_out(project: Project, student: Student, left_out: bool) -> None:
    project.lock()
    student.left_out = left_out
    student.save(update_fields=["left_out"])
    if left_out:
        # They may have work that is not tied to their line: several rows, or one with only an id.
        matching.link_unlisted(project)


def keep_as_is(item: Item) -> None:
    if not item.held_reason:
        Handin.objects.filter(item=item).update(case="")


def set_names(project: Project, item: Item, name: str, hidden: list[str], kept: list[str]) -> None:
    name, handin = natural_name(clean(name)), handins.handin_of(project, item)
    renamed, withdrawn = name != item.name, [item.name, *handin.hidden]
    with redaction.changing_names(project, withdrawn) if renamed else transaction.atomic():
        handin.hidden, handin.kept = hidden, kept
        handin.save()
        item.name, item.handin = name, handin
        item.save(update_fields=["name"])
        redactor = Redactor(project)
        if renamed:
            matching.link_one(project, redactor.class_list, item)
        redaction.refresh(project, item, redactor, withdrawn)


def assign(project: Project, item: Item, student: Student) -> None:
    """Says whose work this is. Whoever it was taken for before is missing again."""
    with transaction.atomic():
        if student.item_id not in (None, item.pk):
            raise IntakeError(f"{student.name} already has work here.")
        handin = handins.handin_of(project, item)
        handin.hidden = sorted({*handin.hidden, item.name} - {"", student.name})
        handin.save()
        keep_present_version(item)
        item.versions.filter(came_as="").update(came_as=item.key)
        if project.students.filter(item=item).exclude(pk=student.pk).update(item=None):
            # Under the first student's id it would take that student's marks, and later work.
            item.key = _key_for(project, student)
            item.save(update_fields=["key"])
        item.identity = {}
        matching.attach(student, item)
        project.touch()
        item.handin = handin
        redaction.refresh(project, item, Redactor(project))


def _key_for(project: Project, student: Student) -> str:
    key = student.identity.get("id") or student.identity.get("login") or student.name[:200]
    return f"{key} ({student.pk})" if project.items.filter(key=key).exists() else key


def _check_length(characters: int) -> None:
    if characters > limits.TEXT_CHARACTERS:
        raise IntakeError(f"The text is longer than the limit of {limits.TEXT_CHARACTERS:,} characters.")
