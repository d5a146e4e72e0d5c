"""Writing a backup from one snapshot of the database, while the app goes on running."""

import base64
import io
import json
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import JSONField, Model, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from grader.exports.backups import contents
from grader.exports.backups.contents import Manifest, StoredTable
from grader.exports.errors import ExportError
from grader.exports.snapshots import snapshot
from grader.exports.whole_files import whole_file

# Few, because one row can hold megabytes.
ROWS_AT_ONCE = 20


def write_backup(path: Path) -> Manifest:
    if path.is_file() and path.stat().st_size and not is_zipfile(path):
        raise ExportError(f"{path} exists and is not a backup. Choose another name.")
    with snapshot():
        loader = MigrationLoader(connection)
        migrations = sorted(node for node in loader.applied_migrations if contents.is_ours(node[0]))
        if not migrations:
            raise ExportError("There is no site here to back up. Check GRADER_HOME and DATABASE_URL.")
        tables = contents.our_tables(loader, migrations)
        with whole_file(path, 0o600) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            manifest = Manifest(
                format="grader-backup-1",
                made_at=timezone.now(),
                migrations=migrations,
                secret_check=contents.secret_check(),
                tables={name: _write_table(archive, name, model) for name, model in tables.items()},
            )
            archive.writestr(contents.MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _write_table(archive: ZipFile, table: str, model: type[Model]) -> StoredTable:
    columns = contents.columns_of(model)
    # As text, JSON is never parsed, and its null stays apart from SQL's.
    wanted = [
        Cast(name, TextField()) if isinstance(field, JSONField) else name for name, field in columns.items()
    ]
    encode = json.JSONEncoder(default=_as_string, separators=(",", ":")).encode
    count = 0
    with io.TextIOWrapper(archive.open(contents.member_name(table), "w", force_zip64=True), "ascii") as lines:
        for row in model._base_manager.order_by("pk").values_list(*wanted).iterator(ROWS_AT_ONCE):
            lines.write(encode(row) + "\n")
            count += 1
    return StoredTable(columns=list(columns), rows=count)


def _as_string(value: Any) -> str:
    """In the form that the field's own `to_python` reads."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
