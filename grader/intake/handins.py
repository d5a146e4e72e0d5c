"""Storing what students handed in, and choosing which of it is the work."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction

from grader.batches import batched, pages
from grader.intake import matching, redaction
from grader.intake.errors import IntakeError
from grader.intake.models import Case, Handin, Version
from grader.intake.names.finding import parts_of
from grader.intake.names.words import PAPERWORK
from grader.intake.people import ClassList
from grader.intake.redaction import Redactor
from grader.intake.report import OnProgress, Report
from grader.intake.saving import saving
from grader.intake.submissions import Submission
from grader.intake.versions import Owners, content_digest, keep_present_version, owners, version_of
from grader.projects.models import Item, Project
from predictions.kinds.base import BACKGROUND_FIELDS

# Shorter answers are often the same by right.
DUPLICATE_CHARACTERS = 200
# Few, so that someone saving a mark does not wait for the database.
AT_A_TIME = 20


def store_submissions(
    project: Project, source: str, submissions: Sequence[Submission], on_progress: OnProgress
) -> Report:
    kind = project.rubric.task_kind
    if kind.answer_fields != ("text",):
        raise IntakeError(
            "A comparison takes tables: one with both answers, or one for each system."
            if kind.mirrored
            else "This kind of task takes a table."
        )
    report = Report()
    with redaction.importing(project, (submission.name for submission in submissions)) as redactor:
        merged = _one_for_each_student(submissions, redactor.class_list)
        here, batches = owners(project), batched(merged, AT_A_TIME)
        with saving(project, source, batches, len(merged), on_progress, whole_up_to=AT_A_TIME) as counted:
            for batch in counted:
                _store_batch(project, batch, here, redactor, report)
    if report.added or report.replaced:
        _mark_duplicates(project)
    return report


def _one_for_each_student(submissions: Sequence[Submission], class_list: ClassList) -> list[Submission]:
    """Only the class list can tell that two loose files are one person's."""
    merged: dict[object, Submission] = {}
    for submission in submissions:
        student = None if submission.identity else class_list.student_for(submission.name, {})
        first = merged.setdefault(student or submission.key, submission)
        if first is not submission:
            first.files += submission.files
            first.hidden += submission.hidden
    return list(merged.values())


@transaction.atomic
def _store_batch(
    project: Project, batch: list[Submission], here: Owners, redactor: Redactor, report: Report
) -> None:
    project.lock()
    for submission in batch:
        key = _key_of(submission)
        holders = [here.get((key, version_of(*file).digest)) for file in submission.files]
        if all(holders):
            report.keys.update(holder.key for holder in holders if holder)
            continue
        item = _item_for(project, key, submission, redactor.class_list, report)
        # A file that a person gave to another student stays that student's.
        own = [file for file, holder in zip(submission.files, holders, strict=True) if holder in (None, item)]
        _receive(project, item, key, replace(submission, files=own), redactor, report)


def _key_of(submission: Submission) -> str:
    key = submission.key
    is_anonymous = not (submission.name or submission.identity or any(map(str.isdigit, key)))
    if is_anonymous and PAPERWORK.issuperset(parts_of(key)):
        # Next week's "Essay.docx" is someone else's, not a new version of this one.
        return f"{key} {version_of(*submission.files[0]).digest[:6]}"
    return key


def _item_for(
    project: Project, key: str, submission: Submission, class_list: ClassList, report: Report
) -> Item:
    student = class_list.student_for(submission.name, submission.identity)
    item = project.items.select_for_update().filter(key=key).first()
    if item is None and student and student.item_id:
        item = project.items.select_for_update().filter(pk=student.item_id).first()
    if item is None:
        item = project.items.create(key=key, name=submission.name, identity=submission.identity, work={})
        report.left_out += matching.link(project, class_list, [item])
    return item


def _receive(
    project: Project, item: Item, key: str, submission: Submission, redactor: Redactor, report: Report
) -> None:
    """New files replace ungraded work. Beside graded work they wait for a person's word."""
    is_new = not item.digest
    report.keys.add(item.key)
    keep_present_version(item)
    known = {version.digest: version for version in item.versions.all()}
    arrived = {
        version.digest: version for version in (version_of(*file) for file in reversed(submission.files))
    }
    if arrived.keys() <= known.keys():
        return
    if is_new:
        report.added += 1
    else:
        report.replaced.add(item.key)
    earlier = {
        version.digest: version for version in (version_of(*file) for file in submission.earlier_attempts)
    }
    for digest, version in (earlier | dict(reversed(arrived.items()))).items():
        if digest not in known:
            version.item, version.came_as = item, key
            version.save()
            known[digest] = version
    handin = handin_of(project, item)
    handin.hidden = sorted({*handin.hidden, *submission.hidden, submission.name} - {"", item.name})
    item.late |= submission.late
    current = [known[digest] for digest in arrived]
    best = max(current, key=lambda version: (not version.fault, version.words))
    # Good work is not given up for a damaged file, or for one that is this student's only by its name.
    doubtful = bool(best.fault) or submission.key != item.key
    if item.grade_id or (doubtful and not is_new and not item.held_reason):
        handin.case = Case.REPLACED
        handin.save()
        item.save(update_fields=["late"])
        report.waiting.add(item.key)
        return
    if len({" ".join(version.text.split()) or version.digest for version in current}) > 1:
        case, reason = Case.SEVERAL.value, f"{len(current)} files were handed in. Choose which is the work."
    else:
        case, reason = best.fault, best.note if best.fault else ""
    use(project, item, handin, [best], redactor, case=case, held_reason=reason)
    report.held += bool(reason)


def use(
    project: Project,
    item: Item,
    handin: Handin,
    versions: Sequence[Version],
    redactor: Redactor,
    *,
    case: str = "",
    held_reason: str = "",
) -> None:
    """Makes these versions, one after another, the item's work."""
    work = {field: item.work[field] for field in BACKGROUND_FIELDS if field in item.work} | versions[-1].work
    if "text" in work:
        work["text"] = "\n\n".join(version.work["text"] for version in versions if version.work["text"])
    # A judge's scores from elsewhere were for the other text.
    item.recorded = item.recorded if work == item.work else {}
    redactor.put_work(item, work, handin)
    item.held_reason, handin.case, handin.twin = held_reason, case, None
    if item.state != Item.State.EXCLUDED:
        item.state = Item.State.HELD if held_reason else Item.State.READY
    item.save(update_fields=["work", "redacted", "digest", "recorded", "held_reason", "state", "late"])
    handin.save()
    item.versions.update(used=False)
    item.versions.filter(pk__in=[version.pk for version in versions]).update(used=True)
    project.touch()


def handin_of(project: Project, item: Item) -> Handin:
    return Handin.objects.filter(item=item).first() or Handin(item=item, project=project)


def _mark_duplicates(project: Project) -> None:
    """Both are still scored: it may be one file saved twice, or two students with one essay."""
    first: dict[str, int] = {}
    handins = project.handins.filter(item__state=Item.State.READY).select_related("item")
    for batch in pages(handins):
        for handin in batch:
            text = " ".join(handin.item.model_work.get("text", "").split())
            if len(text) >= DUPLICATE_CHARACTERS:
                twin = first.setdefault(content_digest({"text": text}), handin.item_id)
                if twin not in (handin.item_id, handin.twin_id) and not handin.case:
                    Handin.objects.filter(pk=handin.pk).update(case=Case.DUPLICATE, twin=twin)
