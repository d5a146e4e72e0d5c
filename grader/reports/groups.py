"""Grouping items by the other columns of their file."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

MOST_GROUPS = 40
LONGEST_NAME = 80
# A smaller group says nothing, and its name might be one person's.
SMALLEST_GROUP = 3


class Groups:
    """Collects row numbers by column and value. A column with many values, such as an id, is dropped."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._dropped: set[str] = set()

    def add(self, row: int, extra: Mapping[str, Any]) -> None:
        for column, cell in extra.items():
            if column in self._dropped:
                continue
            values = cell if isinstance(cell, list) else [cell]
            names = {str(value).strip() for value in values if value is not None} - {""}
            for name in names:
                self._rows[column][name].append(row)
            if len(self._rows[column]) > MOST_GROUPS or any(len(name) > LONGEST_NAME for name in names):
                self._dropped.add(column)
                del self._rows[column]

    def columns(self) -> dict[str, dict[str, list[int]]]:
        kept = {
            column: {name: rows for name, rows in sorted(groups.items()) if len(rows) >= SMALLEST_GROUP}
            for column, groups in sorted(self._rows.items())
        }
        return {column: groups for column, groups in kept.items() if groups}
