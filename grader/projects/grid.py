"""The rubric editor's grid: a rubric as typed, which need not be valid until it is saved."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from itertools import count, takewhile
from typing import Any

from grader.formatting import points
from predictions.rubric import Criterion, Rubric, RubricError


@dataclass
class Cell:
    name: str = ""
    points: str = ""
    description: str = ""


@dataclass
class Row:
    name: str = ""
    # The saved name, so that marks follow a renamed criterion.
    was: str = ""
    description: str = ""
    weight: str = "1"
    min: str = ""
    max: str = ""
    step: str = ""
    levels: list[Cell] = field(default_factory=list)

    @classmethod
    def of(cls, criterion: Criterion) -> Row:
        numbers = {name: _typed(getattr(criterion, name)) for name in ("weight", "min", "max", "step")}
        levels = [Cell(level.name, _typed(level.points), level.description) for level in criterion.levels]
        return cls(criterion.name, criterion.name, criterion.description, levels=levels, **numbers)

    @property
    def has_range(self) -> bool:
        return bool(self.step) or not self.levels

    def to_dict(self, position: int) -> dict[str, Any]:
        where = f"“{self.name}”" if self.name else f"Criterion {position}"
        if not self.name:
            raise RubricError(f"{where} needs a name.")
        levels: list[dict[str, Any]] = [
            {
                **asdict(cell),
                "name": cell.name or cell.points,
                "points": _number(cell.points, f"{where}: each level"),
            }
            for cell in self.levels
        ]
        if self.has_range:
            low, high = _number(self.min, f"{where}: “From”"), _number(self.max, f"{where}: “To”")
        else:
            low, high = min(level["points"] for level in levels), max(level["points"] for level in levels)
        return {
            "name": self.name,
            "description": self.description,
            "weight": _number(self.weight or "1", f"{where}: the weight"),
            "min": low,
            "max": high,
            "step": _number(self.step, f"{where}: the step") if self.step else None,
            "levels": levels,
        }


@dataclass
class Grid:
    title: str
    task: str
    passage: str
    rows: list[Row]

    @classmethod
    def of(cls, rubric: Rubric) -> Grid:
        return cls(rubric.title, rubric.task, rubric.passage, [Row.of(c) for c in rubric.criteria])

    @classmethod
    def posted(cls, form: Mapping[str, Any]) -> Grid:
        rows = [
            Row(
                **_texts(Row, form, prefix),
                levels=[Cell(**_texts(Cell, form, inner)) for inner in _prefixes(form, f"{prefix}level")],
            )
            for prefix in _prefixes(form, "row")
        ]
        return cls(**_texts(cls, form, ""), rows=rows)

    @property
    def renamed(self) -> dict[str, str]:
        return {row.was: row.name for row in self.rows if row.was}

    def edit(self, action: str) -> None:
        """Actions are the values of the grid's buttons. One that fits no row or level does nothing."""
        verb, *places = action.split(":")
        rows = {str(index): row for index, row in enumerate(self.rows)}
        row = rows.get(places[0]) if places else None
        if verb == "add-row":
            model = self.rows[-1] if self.rows else Row()
            levels = [Cell(cell.name, cell.points) for cell in model.levels]
            self.rows.append(Row(min=model.min, max=model.max, step=model.step, levels=levels))
        elif row is None:
            return
        elif verb == "remove-row":
            del self.rows[int(places[0])]
        elif verb == "add-level":
            row.step = row.step if row.levels else ""
            row.levels += [Cell()] if row.levels else [Cell(points=row.min), Cell(points=row.max)]
        elif verb == "remove-level":
            row.levels = [cell for index, cell in enumerate(row.levels) if [str(index)] != places[1:]]
        elif verb == "use-range":
            row.levels = []

    def to_rubric(self, kind: str) -> Rubric:
        criteria = [row.to_dict(position) for position, row in enumerate(self.rows, start=1)]
        texts = {"title": self.title, "task": self.task, "passage": self.passage}
        return Rubric.from_dict({**texts, "kind": kind, "criteria": criteria})


def _prefixes(form: Mapping[str, Any], stem: str) -> Iterator[str]:
    return takewhile(lambda prefix: f"{prefix}name" in form, (f"{stem}{index}-" for index in count()))


def _texts(shape: type, form: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    names = [part.name for part in fields(shape) if part.type is str]
    # Browsers send line ends as CRLF, which would make an untouched rubric a changed one.
    return {name: form.get(prefix + name, "").replace("\r\n", "\n").strip() for name in names}


def _typed(number: float | None) -> str:
    return "" if number is None else points(number, 12)


def _number(text: str, what: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise RubricError(f"{what} needs a number.") from None
