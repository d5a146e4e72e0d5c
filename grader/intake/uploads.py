"""An upload from its arrival, through the preview, to its import. After that the files are gone."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from django.utils import timezone

from grader.accounts.models import User
from grader.intake import bundles, chunks, limits, loading, marks_table
from grader.intake.errors import IntakeError
from grader.intake.models import Upload
from grader.intake.report import OnProgress, Report, silently
from grader.intake.saving import ONE_TRANSACTION_ROWS
from grader.intake.text import as_text
from grader.jobs.models import Job
from grader.jobs.queueing import enqueue
from grader.projects.models import Project

JOB = "intake.import"
# A smaller upload is imported while the person waits, and so needs no worker.
AT_ONCE_BYTES = 1 * limits.MB
AT_ONCE_FILES = 200
KEPT_FOR = timedelta(hours=2)
PREVIEW_ROWS = 3


def accept(project: Project, user: User, paths: Sequence[Path], *, marks: bool = False) -> Upload:
    """Tables wait at the preview. Documents have no columns to choose, and start at once."""
    upload = Upload(project=project, user=user, purpose=_purpose(project, paths, marks))
    upload.file_names = [path.name for path in paths]
    upload.size = sum(path.stat().st_size for path in paths)
    if upload.purpose != Upload.Purpose.DOCUMENTS:
        upload.previews = [_preview(source, upload.size) for source in _sources(upload, paths)]
    # Reading them refuses a zip past the limits before it is stored, and a small zip may hold a lot.
    is_much = not upload.previews and _is_much_to_read(paths)
    upload.save()
    chunks.keep(upload, paths)
    if not upload.previews:
        start(upload, in_background=is_much)
    return upload


def start(upload: Upload, *, in_background: bool = False) -> None:
    upload.error = []
    upload.save(update_fields=["previews", "error"])
    # A job is taken up again after a crash, and a request is not.
    in_background |= any(preview.get("is_long") for preview in upload.previews)
    if upload.size <= AT_ONCE_BYTES and not in_background:
        run(upload, silently)
    else:
        upload.job = enqueue(JOB, {"upload_id": upload.pk}, project_id=upload.project_id, key=str(upload.pk))
        upload.save(update_fields=["job"])


def run(upload: Upload, on_progress: OnProgress) -> None:
    """A table that fails is kept for now, since choosing other columns may mend it."""
    try:
        with chunks.on_disk(upload) as paths:
            upload.report = _load(upload, paths, on_progress).lines()
        upload.previews = []
    except IntakeError as error:
        upload.error = [error.summary, *error.problems]
    Upload.objects.filter(pk=upload.pk).update(
        report=upload.report, error=upload.error, previews=upload.previews
    )
    if not upload.previews:
        chunks.drop(upload)


def discard(upload: Upload) -> None:
    chunks.drop(upload)
    upload.delete()


def discard_abandoned() -> None:
    old = Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    for upload in old.exclude(job__state__in=[Job.State.WAITING, Job.State.RUNNING])[:1]:
        discard(upload)


def _is_much_to_read(paths: Sequence[Path]) -> bool:
    with bundles.opened(paths) as files:
        return len(files) > AT_ONCE_FILES or sum(file.size for file in files) > 2 * AT_ONCE_BYTES


def _purpose(project: Project, paths: Sequence[Path], marks: bool) -> Upload.Purpose:
    if marks:
        return Upload.Purpose.MARKS
    tables = sum(map(loading.is_table, paths))
    most = 2 if project.rubric.task_kind.mirrored else 1
    if tables == len(paths) > most:
        raise IntakeError("Add one table at a time." if most == 1 else "Add one or two tables at a time.")
    return Upload.Purpose.TABLE if tables == len(paths) else Upload.Purpose.DOCUMENTS


def _sources(upload: Upload, paths: Sequence[Path]) -> list[loading.Source]:
    if upload.purpose == Upload.Purpose.MARKS:
        return [loading.marks_source(upload.project.rubric, paths[0])]
    return loading.item_sources(upload.project.rubric, paths)


def _preview(source: loading.Source, size: int) -> dict[str, Any]:
    # A small file may still have more rows than one transaction takes.
    rows = list(islice(source.table, ONE_TRANSACTION_ROWS + 1 if size <= AT_ONCE_BYTES else 200))
    if not rows:
        raise IntakeError(f"{source.table.name} has no rows of work.")

    def first_values(column: str) -> list[str]:
        values = filter(None, (as_text(row.cells.get(column))[:160] for row in rows[:200]))
        return list(islice(values, PREVIEW_ROWS))

    return {
        "name": source.table.name,
        "tool": source.tool,
        "is_long": len(rows) > ONE_TRANSACTION_ROWS,
        "choices": list(source.choices.items()),
        "columns": [{"name": c, "role": role, "values": first_values(c)} for c, role in source.roles.items()],
    }


def _load(upload: Upload, paths: Sequence[Path], on_progress: OnProgress) -> Report:
    if upload.purpose == Upload.Purpose.DOCUMENTS:
        return loading.load_documents(upload.project, paths, on_progress)
    sources = _sources(upload, paths)
    for source, preview in zip(sources, upload.previews, strict=False):
        source.correct({column["name"]: column["role"] for column in preview["columns"]})
    if upload.purpose == Upload.Purpose.MARKS:
        return marks_table.import_marks(
            upload.project, upload.user, sources[0].table, sources[0].roles, on_progress
        )
    return loading.load_sources(upload.project, upload.user, sources, on_progress)
