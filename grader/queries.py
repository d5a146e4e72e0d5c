"""Filters that give the same rows on SQLite as on PostgreSQL, where Django's own do not."""

from typing import Any

from django.db.models import Q
from django.db.models.fields.json import HasKeys


class HasEveryKey(HasKeys):
    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        # SQLite's JSON paths compare keys as they are escaped, and cannot hold a double quote.
        column, values = self.process_lhs(compiler, connection)
        slots = ", ".join(["%s"] * len(self.rhs))
        found = f"SELECT COUNT(*) FROM json_each({column}) WHERE key IN ({slots})"
        return f"({found}) = %s", (*values, *self.rhs, len(self.rhs))


def containing(typed: str, *columns: str) -> Q:
    """In any letter case. SQLite ignores that of ASCII only, so "émile" is also looked for as "Émile"."""
    spellings = [typed] if typed.isascii() else [typed, typed.title(), typed.lower()]
    wanted = Q()
    for column in columns:
        for spelling in spellings:
            wanted |= Q(**{f"{column}__icontains": spelling})
    return wanted


def row_ids(*typed: str) -> list[int]:
    """Those that could be a row's id. SQLite fails on a longer number, where PostgreSQL finds nothing."""
    return [int(text) for text in typed if text.isdecimal() and len(text) < 19]
