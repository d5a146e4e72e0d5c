"""What a backup holds: a manifest, and one file of JSON lines for each table."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from django.apps import apps
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model
from django.utils.crypto import salted_hmac
from pydantic import BaseModel

from grader.exports.errors import ExportError

MANIFEST = "manifest.json"

Migration = tuple[str, str]


class StoredTable(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: Literal["grader-backup-1"]
    made_at: datetime
    # The tables are as these migrations left them, whatever the models have become since.
    migrations: list[Migration]
    # Tells whether a site has the secret key that encrypted the connection keys, without holding it.
    secret_check: str
    tables: dict[str, StoredTable]


def secret_check() -> str:
    return salted_hmac("grader.backup", "", algorithm="sha256").hexdigest()


def is_ours(app_label: str) -> bool:
    """Other apps hold only sessions and failed sign-ins, which a restored site is better without."""
    return any(app.label == app_label and app.name.startswith("grader.") for app in apps.get_app_configs())


def models_after(loader: MigrationLoader, migrations: Iterable[Migration]) -> list[type[Model]]:
    nodes = list(migrations)
    if unknown := [node for node in nodes if node not in loader.graph.nodes]:
        raise ExportError(
            f"This data comes from a newer release of Grader (migration {'.'.join(unknown[0])}). "
            "Upgrade Grader first."
        )
    return list(loader.project_state(nodes).apps.get_models(include_auto_created=True))


def our_tables(loader: MigrationLoader, migrations: Iterable[Migration]) -> dict[str, type[Model]]:
    models = models_after(loader, migrations)
    return {model._meta.db_table: model for model in models if is_ours(model._meta.app_label)}


def columns_of(model: type[Model]) -> dict[str, Field]:
    return {field.attname: field for field in model._meta.concrete_fields}


def member_name(table: str) -> str:
    return f"tables/{table}.jsonl"
