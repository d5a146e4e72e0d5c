"""Working through many rows without holding them all, or the database, for long."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from operator import attrgetter
from typing import Any

from django.db import connection, transaction
from django.db.models import DateTimeField, Field, JSONField, Model, QuerySet

from predictions.json_codec import encode_json

BATCH_SIZE = 500
LONGEST_GAP_SECONDS = 0.03
# No plan is slow on so few.
FEW_ROWS = 20


def batched[T](things: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    iterator = iter(things)
    while batch := list(islice(iterator, size)):
        yield batch


def pages[M: Model](rows: QuerySet[M], size: int = BATCH_SIZE) -> Iterator[list[M]]:
    """Rows in order of id, one short query for each batch."""
    after = 0
    while batch := list(rows.filter(pk__gt=after).order_by("pk")[:size]):
        yield batch
        after = batch[-1].pk


@contextmanager
def short_turn() -> Iterator[None]:
    """One of many transactions in a row. SQLite's waiting writers only poll, so they need a gap to get in."""
    with transaction.atomic():
        began = time.monotonic()
        yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min(time.monotonic() - began, LONGEST_GAP_SECONDS))


def update_rows(model: type[Model], fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row is an id and then plain values. Many times faster than `bulk_update`'s CASE expressions."""
    table, columns = connection.ops.quote_name(model._meta.db_table), _columns(model, fields)
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            changes = ", ".join(f"{column} = %s" for column in columns)
            cursor.executemany(f"UPDATE {table} SET {changes} WHERE id = %s", [(*r[1:], r[0]) for r in rows])
        elif rows:
            # One statement for all, since PostgreSQL would plan each row's afresh.
            kinds = (str(field.db_type(connection)).partition("(")[0] for field in _fields(model, fields))
            changes = ", ".join(
                f"{column} = (new ->> {place})::{kind}"
                for place, (column, kind) in enumerate(zip(columns, kinds, strict=True), 1)
            )
            source = "jsonb_array_elements(%s::jsonb) new"
            sql = f"UPDATE {table} SET {changes} FROM {source} WHERE id = (new ->> 0)::bigint"
            cursor.execute(sql, [_json(rows)])


def insert_rows(model: type[Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row is plain values. Many times faster than building a model for each."""
    table = connection.ops.quote_name(model._meta.db_table)
    columns, slots = ", ".join(_columns(model, fields)), ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({slots})", list(rows))
            return
        with connection.wrap_database_errors, cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def give_ids(objects: Sequence[Model]) -> None:
    """So that unsaved rows can refer to each other. Insert them before any other row of their table."""
    if objects:
        for each, pk in zip(objects, _unused_ids(type(objects[0]), len(objects)), strict=True):
            each.pk = pk


def insert_models(objects: Sequence[Model]) -> None:
    """As `bulk_create`, in a third of its time. Call inside a transaction."""
    if not objects:
        return
    model = type(objects[0])
    give_ids([each for each in objects if each.pk is None])
    fields = model._meta.concrete_fields
    values, adapt_time = attrgetter(*(f.attname for f in fields)), connection.ops.adapt_datetimefield_value
    converted = [
        (place, _json if isinstance(field, JSONField) else adapt_time)
        for place, field in enumerate(fields)
        if isinstance(field, JSONField | DateTimeField)
    ]

    def plain(each: Model) -> list[Any]:
        row = list(values(each))
        for place, convert in converted:
            row[place] = convert(row[place])
        return row

    # One by one, so that PostgreSQL stores a row while the next is made.
    insert_rows(model, [field.name for field in fields], map(plain, objects))
    for each in objects:
        each._state.adding, each._state.db = False, connection.alias


def analyse(model: type[Model]) -> None:
    """PostgreSQL takes a project that it has not counted for a tiny one, and reads it all in each query."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {connection.ops.quote_name(model._meta.db_table)}")


def analyse_if_undercounted(model: type[Model], at_least: int) -> None:
    """Having last seen tables empty, PostgreSQL nests loops, and joining 200 rows can take a minute."""
    if connection.vendor == "postgresql" and at_least > FEW_ROWS:
        with connection.cursor() as cursor:
            cursor.execute("SELECT reltuples FROM pg_class WHERE oid = %s::regclass", [model._meta.db_table])
            if cursor.fetchone()[0] < at_least / 2:
                analyse(model)


def vacuum(*models: type[Model]) -> None:
    """After many writes, PostgreSQL plans badly and cannot answer from an index alone until it does this."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        tables = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in models)
        with connection.cursor() as cursor:
            # Shrinking a file would lock out its readers.
            cursor.execute(f"VACUUM (ANALYZE, SKIP_LOCKED, TRUNCATE false) {tables}")


def _json(value: Any) -> str | None:
    return None if value is None else encode_json(value).decode()


def _unused_ids(model: type[Model], count: int) -> Sequence[int]:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            sequence = "(SELECT pg_get_serial_sequence(%s, 'id')::regclass)"
            cursor.execute(f"SELECT nextval({sequence}) FROM generate_series(1, %s)", [table, count])
            return sorted(pk for (pk,) in cursor.fetchall())
        # The transaction is SQLite's one writer, and inserting these ids moves its counter on.
        cursor.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])
        first = cursor.fetchone()[0] + 1
    return range(first, first + count)


def _fields(model: type[Model], names: Sequence[str]) -> list[Field]:
    return [field for field in map(model._meta.get_field, names) if isinstance(field, Field)]


def _columns(model: type[Model], fields: Sequence[str]) -> list[str]:
    return [connection.ops.quote_name(str(field.column)) for field in _fields(model, fields)]
