"""Clearing what was deleted out of SQLite's files.

SQLite zeroes a row that it deletes. But its log still holds the old pages, and moving rows between pages
leaves stray copies of them, which only rewriting the whole file removes.
"""

import shutil
from pathlib import Path

from django.db import connection
from django.db.backends.utils import CursorWrapper

from grader.jobs.queueing import enqueue

SCRUB_JOB = "projects.scrub"
PATIENCE_MILLISECONDS = 2000


def request_scrub() -> None:
    if connection.vendor == "sqlite":
        enqueue(SCRUB_JOB, key="site")


def scrub() -> bool:
    """False if it must be tried again, for want of space or because someone is reading the old pages."""
    # The job can come with a backup from SQLite.
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return True
    file = Path(connection.settings_dict["NAME"])
    # The new file passes through a temporary one and the log.
    has_room = shutil.disk_usage(file.parent).free > 2 * file.stat().st_size
    with connection.cursor() as cursor:
        if not (_empty_log(cursor) and has_room):
            return False
        cursor.execute("VACUUM")
        return _empty_log(cursor)


def _empty_log(cursor: CursorWrapper) -> bool:
    """Everyone's saves wait while this does, so it does not wait out a long reader such as a backup."""
    [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
    cursor.execute(f"PRAGMA busy_timeout = {PATIENCE_MILLISECONDS}")
    try:
        was_blocked, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    finally:
        cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return not was_blocked
