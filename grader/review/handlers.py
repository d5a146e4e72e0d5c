"""The work of these pages that is too long for a request."""

from collections.abc import Callable

from grader.accounts.models import User
from grader.batches import batched, vacuum
from grader.jobs.apart import MANY_ITEMS, apart
from grader.jobs.leases import Lease
from grader.jobs.registry import handler
from grader.projects.marks import undo_marks
from grader.projects.models import Item, Mark, Project
from grader.review.bulk import APPROVE_JOB, UNDO_JOB, approve, approved_with, confident
from grader.review.models import Feedback
from grader.review.queue import Backlog
from grader.runs.results import current_fit


@handler(APPROVE_JOB)
def approve_all(lease: Lease, project_id: int, user_id: int, token: str, spared: list[int]) -> int:
    project, user = Project.objects.get(pk=project_id), User.objects.get(pk=user_id)
    wanted = confident(Backlog(project, user, current_fit(project))).exclude(item__in=spared)
    item_ids = sorted(wanted.values_list("item", flat=True))
    arguments = (project_id, user, item_ids, token)
    apart(_approve_each, *arguments, items=len(item_ids), check=lease.check, on_progress=lease.report)
    return project.marks.filter(token=token).count()


@handler(UNDO_JOB)
def undo_all(lease: Lease, project_id: int, user_id: int, token: str) -> None:
    project, user = Project.objects.get(pk=project_id), User.objects.get(pk=user_id)
    mark_ids, done = list(approved_with(project, user, token).values_list("pk", flat=True)), 0
    for batch in batched(mark_ids):
        done += undo_marks(Project.objects.get(pk=project_id), Mark.objects.filter(pk__in=batch))
        lease.report(done, len(mark_ids))
    vacuum(Item, Mark)


def _approve_each(
    project_id: int, user: User, item_ids: list[int], token: str, on_progress: Callable[[int, int], None]
) -> None:
    done = 0
    for batch in batched(item_ids):
        # Read again each time, in case the rubric is edited meanwhile.
        approve(Project.objects.get(pk=project_id), user, dict.fromkeys(batch), token)
        done += len(batch)
        on_progress(done, len(item_ids))
    if done >= MANY_ITEMS:
        vacuum(Item, Mark, Feedback)
