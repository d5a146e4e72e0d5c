"""Reading a backup into an empty site, in one transaction.

The tables are built as the backup's own release had them, filled, and then migrated forward.
"""

import json
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import pydantic
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import CharField, FloatField, IntegerField, JSONField, Model, TextField

from grader.batches import insert_rows
from grader.exports.backups import contents
from grader.exports.backups.clearing import clear_unused_site
from grader.exports.backups.contents import Manifest, StoredTable
from grader.exports.errors import ExportError

BYTES_AT_ONCE = 4 << 20
STORED_AS_THEY_ARE = CharField | TextField | IntegerField | FloatField | JSONField
DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, json.JSONDecodeError, UnicodeError, ValidationError)


def restore_backup(path: Path) -> Manifest:
    try:
        with ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read(contents.MANIFEST))
            # SQLite can change tables inside a transaction only if its checks were off before it began.
            with connection.constraint_checks_disabled(), transaction.atomic():
                _restore(archive, manifest)
    except (*DAMAGE, pydantic.ValidationError) as error:
        raise ExportError(f"{path} is not a backup that this release can read, or it is damaged.") from error
    except (DataError, IntegrityError) as error:
        # The database's own message would quote the row.
        raise ExportError(f"The database refused a row of {path} ({type(error).__name__}).") from error
    return manifest


def _restore(archive: ZipFile, manifest: Manifest) -> None:
    loader = MigrationLoader(connection)
    tables = contents.our_tables(loader, manifest.migrations)
    expected = {table: set(contents.columns_of(model)) for table, model in tables.items()}
    if expected != {table: set(stored.columns) for table, stored in manifest.tables.items()}:
        raise ExportError("The backup's tables are not those of the release that it names.")
    clear_unused_site(loader)
    _migrate(manifest.migrations)
    # On PostgreSQL this also defers the foreign keys again, which adding them had made immediate.
    connection.check_constraints()
    for table, model in tables.items():
        _fill(archive, table, model, manifest.tables[table])
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
    _migrate(loader.graph.leaf_nodes())


def _migrate(targets: list[contents.Migration]) -> None:
    executor = MigrationExecutor(connection)
    # Given one that is applied already, the executor would undo the ones after it.
    graph, applied = executor.loader.graph, executor.loader.applied_migrations
    steps = dict.fromkeys(node for target in targets for node in graph.forwards_plan(target))
    plan = [(graph.nodes[node], False) for node in steps if node not in applied]
    executor.migrate(targets, plan=plan)


def _fill(archive: ZipFile, table: str, model: type[Model], stored: StoredTable) -> None:
    columns = contents.columns_of(model)
    fields = [columns[name] for name in stored.columns]
    converted = [
        (place, field)
        for place, field in enumerate(fields)
        if not isinstance(getattr(field, "target_field", field), STORED_AS_THEY_ARE)
    ]
    database = transaction.get_connection()
    count = 0
    with archive.open(contents.member_name(table)) as member:
        while rows := [json.loads(line) for line in member.readlines(BYTES_AT_ONCE)]:
            for row in rows:
                for place, field in converted:
                    row[place] = field.get_db_prep_save(field.to_python(row[place]), database)
            insert_rows(model, [field.name for field in fields], rows)
            count += len(rows)
    if count != stored.rows:
        raise BadZipFile(table)
