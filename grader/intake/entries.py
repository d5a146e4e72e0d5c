"""One row of a table, checked and in the product's terms."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from grader.intake import limits, numbers
from grader.intake.errors import Problems, quoted
from grader.intake.mapping import EXTRA, Roles, rater_of
from grader.intake.numbers import CellError
from grader.intake.spool import Spool
from grader.intake.tables import Row, Table
from grader.intake.text import as_text
from grader.projects.marks import MAX_COMMENT_LENGTH
from predictions.rubric import Criterion, Rubric

_SUMMARY = re.compile(r"(grand )?totals?:?|sum|average|mean|points possible", re.I)


@dataclass
class Entry:
    key: str = ""
    name: str = ""
    work: dict[str, str] = field(default_factory=dict)
    identity: dict[str, str] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)
    recorded: dict[str, list[float | None]] = field(default_factory=dict)
    # Scores by criterion, by rater. The first rater's are the grade.
    marks: dict[str, dict[str, float]] = field(default_factory=dict)
    comment: str = ""


def entry_spool() -> Spool[Entry]:
    """Checked rows wait in one, so that a file is checked whole before any of it is stored."""
    return Spool(lambda fields: Entry(**fields))


class EntryReader:
    def __init__(self, table: Table, roles: Roles, rubric: Rubric) -> None:
        self.table = table
        self.columns: dict[str, list[str]] = defaultdict(list)
        for column in sorted(roles, key=_numbers_in_order):
            self.columns[roles[column]].append(column)
        for role in (EXTRA, "text", "context"):
            self.columns[role] = [column for column in roles if roles[column] == role]
        fields = dict.fromkeys((*rubric.task_kind.fields, "text"))
        self.texts = [(role, self.columns[role]) for role in fields if self.columns[role]]
        self.answer_fields = {"text", *rubric.task_kind.answer_fields}
        self.marks = sorted(
            ((rater, column, c) for c in rubric.criteria for rater, column in self._raters(c)),
            key=lambda mark: mark[0],
        )
        self.read_mark = {c.name: _remembering(numbers.mark, c) for c in rubric.criteria}
        self.judges = [
            (column, criterion.name, _remembering(read, criterion))
            for criterion in rubric.criteria
            for kind, read in (("judge", numbers.score), ("share", numbers.share))
            for column in self.columns[f"{kind}:{criterion.name}"]
        ]
        self.summary_rows: list[str] = []

    def entries(self, problems: Problems) -> Iterator[tuple[str, Entry]]:
        """Each good row with its place in the file; the others are added to `problems`."""
        for row in self.table:
            if self._is_summary(row):
                self.summary_rows.append(self.table.place(row))
                continue
            try:
                yield self.table.place(row), self._entry(row.cells)
            except CellError as error:
                problems.add(self.table.place(row), error)

    def _raters(self, criterion: Criterion) -> Iterator[tuple[str, str]]:
        columns = self.columns[f"mark:{criterion.name}"]
        raters = [rater_of(column, criterion.name) for column in columns]
        for rater, column in zip(raters, columns, strict=True):
            yield (rater if raters.count(rater) == 1 else column)[:200], column

    def _entry(self, cells: dict[str, Any]) -> Entry:
        def one(role: str, longest: int = limits.ID_CHARACTERS) -> str:
            return _text(cells, self.columns[role], longest) if self.columns[role] else ""

        entry = Entry(key=one("id"), comment=one("comment", MAX_COMMENT_LENGTH))
        entry.name = natural_name(one("name") or f"{one('first_name')} {one('last_name')}")
        entry.identity = {role: value for role in ("email", "login") if (value := one(role))}
        for role, columns in self.texts:
            if (text := _text(cells, columns, limits.TEXT_CHARACTERS)) or role in self.answer_fields:
                entry.work[role] = text
        marker = one("rater")
        column = ""
        try:
            for column in self.columns[EXTRA]:
                if (value := _plain(cells.get(column))) not in ("", []):
                    entry.extra[column] = value
            for rater, column, criterion in self.marks:
                if (mark := self.read_mark[criterion.name](cells.get(column))) is not None:
                    entry.marks.setdefault(rater or marker, {})[criterion.name] = mark
            for column, name, read in self.judges:
                entry.recorded.setdefault(name, []).append(read(cells.get(column)))
        except CellError as error:
            raise CellError(f"in column {quoted(column)}, {error}") from None
        if all(score is None for scores in entry.recorded.values() for score in scores):
            entry.recorded = {}
        return entry

    def _is_summary(self, row: Row) -> bool:
        """A spreadsheet's last line often adds up the others; a real item has work or an id of its own."""
        first = next((cell for cell in row.cells.values() if isinstance(cell, str) and cell.strip()), "")
        if len(first) > 30 or not _SUMMARY.fullmatch(first.strip()):
            return False
        answers = [row.cells.get(column) for _, columns in self.texts for column in columns]
        return not any(map(as_text, answers))


def _remembering(
    read: Callable[[Any, Criterion], float | None], criterion: Criterion
) -> Callable[[Any], float | None]:
    """A column of scores holds the same few values over and over."""
    remembered = lru_cache(maxsize=1000, typed=True)(lambda cell: read(cell, criterion))
    return lambda cell: read(cell, criterion) if type(cell) is list else remembered(cell)


def natural_name(name: str) -> str:
    """Gradebooks write "Doe, Jane"."""
    last, _, first = name.partition(",")
    return " ".join(f"{first} {last}".split())[:255]


def _text(cells: dict[str, Any], columns: list[str], longest: int) -> str:
    text = as_text(cells.get(columns[0]) if len(columns) == 1 else [cells.get(column) for column in columns])
    if len(text) > longest:
        raise CellError(f"{quoted(columns[0])} is longer than the limit of {longest:,} characters.")
    return text


def _plain(value: Any) -> Any:
    """As JSON can store it."""
    if isinstance(value, list):
        return [as_text(part) for part in value]
    if isinstance(value, int | float) and abs(value) < 1e15 and math.isfinite(value):
        return value
    text = as_text(value)
    if len(text) > limits.TEXT_CHARACTERS:
        raise CellError(f"a cell is longer than the limit of {limits.TEXT_CHARACTERS:,} characters.")
    return text


def _numbers_in_order(column: str) -> str:
    """So that judge.x.10 follows judge.x.9, in whatever order the file has them."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(6), column.casefold())
