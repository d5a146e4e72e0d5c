"""What the workers do for projects."""

import logging

from grader.jobs.apart import apart
from grader.jobs.leases import Lease, reconnect
from grader.jobs.registry import Later, handler
from grader.projects.deletion import ERASE_JOB, erase_project
from grader.projects.models import Project
from grader.projects.scrubbing import SCRUB_JOB, scrub

logger = logging.getLogger(__name__)

RETRY_SECONDS = 30


@handler(ERASE_JOB)
def erase(lease: Lease, project_id: int) -> None:
    try:
        for project in Project.objects.filter(pk=project_id):
            apart(erase_project, project, items=project.items.count(), check=lease.check)
    except Exception:
        # No page could show a failure, and the work must not stay behind unseen.
        logger.exception("A deleted project could not be erased yet.")
        reconnect()
        raise Later(RETRY_SECONDS) from None


@handler(SCRUB_JOB)
def scrub_files(lease: Lease) -> None:
    if not scrub():
        raise Later(RETRY_SECONDS)
