"""What the backup and restore commands tell the person who ran them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.management.base import CommandError
from django.db import OperationalError

from grader.disk import is_disk_full
from grader.exports.backups.contents import Manifest
from grader.exports.errors import ExportError
from grader.formatting import counted

COUNTED = {
    "accounts_user": "account",
    "projects_project": "project",
    "projects_item": "item",
    "projects_mark": "mark",
}


def described(manifest: Manifest) -> str:
    counts = {noun: manifest.tables[table].rows for table, noun in COUNTED.items()}
    return ", ".join(counted(count, noun) for noun, count in counts.items())


@contextmanager
def plain_errors(path: Path, outcome: str) -> Iterator[None]:
    try:
        yield
    except (ExportError, OSError, OperationalError) as error:
        if is_disk_full(error):
            reason = "The disk is full."
        elif isinstance(error, OSError):
            reason = f"{path}: {error.strerror}."
        else:
            reason = str(error)
        raise CommandError(f"{reason} {outcome}", returncode=2) from None
