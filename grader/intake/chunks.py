"""An upload's files in the database, in pieces, and back on disk for reading."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from django.db import connection

from grader.intake import limits
from grader.intake.errors import IntakeError
from grader.intake.models import Chunk, Upload

CHUNK_BYTES = 4 * limits.MB


def keep(upload: Upload, paths: Sequence[Path]) -> None:
    for number, path in enumerate(paths):
        with path.open("rb") as stream:
            for data in iter(partial(stream.read, CHUNK_BYTES), b""):
                sql = "INSERT INTO intake_chunk (upload_id, file_number, data) VALUES (%s, %s, %s)"
                _in_binary(sql, upload.pk, number, data)


@contextmanager
def on_disk(upload: Upload) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(number), name) for number, name in enumerate(upload.file_names)]
        for number, path in enumerate(paths):
            path.parent.mkdir()
            chunk_ids = upload.chunks.filter(file_number=number).order_by("pk").values_list("pk", flat=True)
            with path.open("wb") as stream:
                for chunk_id in list(chunk_ids):
                    stream.writelines(_in_binary("SELECT data FROM intake_chunk WHERE id = %s", chunk_id))
        if sum(path.stat().st_size for path in paths) != upload.size:
            raise IntakeError("The upload is no longer here. Add the files again.")
        yield paths


def drop(upload: Upload) -> None:
    # One at a time, because SQLite overwrites what it deletes while other writers wait.
    for chunk_id in list(upload.chunks.values_list("pk", flat=True)):
        Chunk.objects.filter(pk=chunk_id).delete()


def _in_binary(sql: str, *values: int | bytes) -> list[bytes]:
    """Django would spell the bytes out in hexadecimal for PostgreSQL, which takes four times as long."""
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            import psycopg

            found = psycopg.Cursor(connection.connection).execute(sql, values, binary=True)
        else:
            found = cursor.execute(sql, values)
        return [data for (data,) in found.fetchall()] if found.description else []
