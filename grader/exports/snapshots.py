"""Reading for a long time while others write."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

# Django's own transactions take SQLite's one write lock, and on PostgreSQL see others' later commits.
BEGIN_READING = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the database as it was at the first one. Nobody else waits."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(BEGIN_READING[connection.vendor])
    try:
        yield
    finally:
        connection.rollback()
