"""Storing a checked import in batches, without ever leaving a part of it unannounced."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

from django.db import transaction

from grader.batches import analyse_if_undercounted
from grader.intake.report import OnProgress
from grader.projects.models import Item, Project

# More would keep people who are saving marks waiting for the database.
ONE_TRANSACTION_ROWS = 5000


@contextmanager
def saving[T](
    project: Project,
    source: str,
    batches: Iterable[list[T]],
    total: int,
    on_progress: OnProgress,
    whole_up_to: int = ONE_TRANSACTION_ROWS,
) -> Iterator[Iterator[list[T]]]:
    """A small import is one transaction. A larger one is on record as unfinished until it is all stored."""
    source = source[:255]
    record = project.unfinished_imports.filter(source=source)

    def counted() -> Iterator[list[T]]:
        done = 0
        for batch in batches:
            yield batch
            done += len(batch)
            record.update(done=done)
            on_progress("Saving", done, total)

    if total > whole_up_to:
        project.unfinished_imports.update_or_create(source=source, defaults={"done": 0, "total": total})
    with nullcontext() if total > whole_up_to else transaction.atomic():
        yield counted()
        record.delete()
    # Once it knows of thousands, PostgreSQL tells the rest from the table's size.
    analyse_if_undercounted(Item, min(total, ONE_TRANSACTION_ROWS))
