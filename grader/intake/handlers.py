"""Intake's background work."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from grader.intake import redaction, uploads
from grader.intake.models import NameChange, Upload
from grader.intake.report import OnProgress
from grader.jobs.apart import apart
from grader.jobs.leases import Lease
from grader.jobs.models import Job
from grader.jobs.registry import handler, sweep
from grader.projects.models import Project

# About one essay. Until a file is read, only its size tells how much work it is.
ITEM_BYTES = 2000
REST_AFTER_A_FAILURE = timedelta(minutes=1)


@handler(uploads.JOB)
def import_upload(lease: Lease, upload_id: int) -> None:
    upload = Upload.objects.filter(pk=upload_id).first()
    if upload and not upload.report:
        items = upload.size // ITEM_BYTES
        apart(uploads.run, upload, items=items, check=lease.check, on_progress=_reporting(lease))


@handler(redaction.JOB)
def remove_names(lease: Lease, project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        items = project.items.count()
        apart(redaction.catch_up, project, items=items, check=lease.check, on_progress=_reporting(lease))


@sweep
def resume_removing_names() -> None:
    """A request or job that ended early has left the project's runs waiting."""
    resting = Q(state=Job.State.FAILED, finished_at__gt=timezone.now() - REST_AFTER_A_FAILURE)
    in_hand = Job.objects.filter(Q(finished_at=None) | resting, name=redaction.JOB)
    for project_id in set(
        NameChange.objects.exclude(project__jobs__in=in_hand).values_list("project", flat=True)
    ):
        redaction.ask_worker(project_id)


sweep(uploads.discard_abandoned)


def _reporting(lease: Lease) -> OnProgress:
    return lambda stage, done, total: lease.report(done, total, stage)
