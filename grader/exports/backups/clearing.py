"""Making room for a restore, on a site that nobody has used."""

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model, Q
from django.db.models.functions import Now

from grader.exports.backups.contents import models_after
from grader.exports.errors import ExportError

IN_USE = (
    "This site already holds accounts, connections or projects, and a restore never replaces them. "
    "Point GRADER_HOME or DATABASE_URL at a new place."
)
# It would write the samples' results into the restored projects that have their ids.
AT_WORK = "A worker is scoring the samples. Stop the app or let it finish, and try again."
# Whatever else a site holds belongs to one of these rows, or is housekeeping.
OBSTACLES = {
    "accounts_user": (Q(), IN_USE),
    "judges_connection": (Q(), IN_USE),
    "projects_project": (Q(is_sample=False), IN_USE),
    "jobs_job": (Q(state="running", lease_until__gt=Now()), AT_WORK),
}


def clear_unused_site(loader: MigrationLoader) -> None:
    """Drops every table. Call it inside the restore's transaction."""
    models = {model._meta.db_table: model for model in models_after(loader, loader.applied_migrations)}
    _check_unused(models)
    with connection.schema_editor() as editor:
        if connection.vendor == "postgresql":
            # A running app may be creating the first account at this moment.
            for table in sorted(OBSTACLES.keys() & models.keys()):
                editor.execute(f"LOCK TABLE {editor.quote_name(table)}")
            _check_unused(models)
        for model in models.values():
            if not model._meta.auto_created:
                editor.delete_model(model)
    if loader.applied_migrations:
        MigrationRecorder(connection).flush()


def _check_unused(models: dict[str, type[Model]]) -> None:
    for table, (rows, reason) in OBSTACLES.items():
        if table in models and models[table]._base_manager.filter(rows).exists():
            raise ExportError(reason)
