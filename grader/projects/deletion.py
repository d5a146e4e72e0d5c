"""Removing work for good. Every row that is derived from an item goes with it, by cascade."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import IntegrityError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from grader.batches import pages, short_turn
from grader.jobs.apart import MANY_ITEMS
from grader.jobs.queueing import enqueue
from grader.projects.models import Item, Project
from grader.projects.scrubbing import request_scrub

ATTEMPTS = 4
ERASE_JOB = "projects.erase"


def delete_item(project: Project, item: Item) -> None:
    # A file that is waiting to be imported may hold the same work.
    _delete(project.uploads.all())
    _delete(Item.objects.filter(pk=item.pk))
    # The fit holds marked items' features, and the refit replaces it.
    project.touch()
    request_scrub()


def delete_project(project: Project) -> bool:
    """Nobody can reach it from now on. False if it is so large that a worker has yet to erase it."""
    is_small = not project.items.all()[MANY_ITEMS:].exists()
    _withdraw(project, erase_in=timedelta(minutes=1 if is_small else 0))
    if is_small:
        erase_project(project)
    return is_small


@transaction.atomic
def _withdraw(project: Project, erase_in: timedelta) -> None:
    project.runs.filter(state="running").update(state="paused")
    project.jobs.all().delete()
    project.invitations.all().delete()
    Project.objects.filter(pk=project.pk).update(being_deleted=True, origin="")
    # Even a small project gets the job, in case this process dies half-way.
    enqueue(
        ERASE_JOB, {"project_id": project.pk}, project_id=project.pk, not_before=timezone.now() + erase_in
    )


def erase_project(project: Project) -> None:
    # In batches, so that other people's saves get their turn at the database.
    for batch in pages(project.items.only("project")):
        _delete(Item.objects.filter(pk__in=[item.pk for item in batch]))
    _delete(Project.objects.filter(pk=project.pk))
    request_scrub()


def _delete(rows: QuerySet) -> None:
    """On PostgreSQL a worker can add a dependent row after Django has listed them, or deadlock with this."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            with short_turn():
                list(rows.select_for_update().order_by("pk").values_list("pk"))
                rows.only("pk").delete()
            return
        except IntegrityError, OperationalError:
            if attempt == ATTEMPTS:
                raise


def hold_undeleted(item_ids: Iterable[int]) -> set[int]:
    """Those that have not been deleted meanwhile, held until the transaction ends."""
    items = Item.objects.select_for_update(no_key=True).filter(pk__in=list(item_ids)).order_by("pk")
    return set(items.values_list("pk", flat=True))
