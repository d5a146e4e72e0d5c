"""A rubric: what is scored, on which scales, and how the scores add up."""

import hashlib
import tomllib
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from predictions.kinds import KINDS, Kind
from predictions.level_spellings import with_plain_levels

MAX_CRITERIA = 40
MAX_LEVELS = 1001
# Spreadsheets keep about four decimals of a third.
TOLERANCE = 1e-3
LEVELS_EXAMPLE = 'levels = [{ name = "Weak", points = 0 }, { name = "Strong", points = 5 }]'

Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Prose = Annotated[str, Field(max_length=100_000, pattern=r"^[^\x00]*$")]


class RubricError(ValueError):
    """The rubric cannot be used; the message says why, in its author's terms."""


def short_number(score: float) -> str:
    return f"{round(score, 2) + 0:g}"


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)


class Level(_Part):
    name: Name
    points: Number
    description: Prose = ""


class Criterion(_Part):
    """One scale. Named levels without a step are the only scores it allows."""

    name: Name
    description: Prose = ""
    min: Number
    max: Number
    step: Annotated[float, Field(gt=0)] | None = None
    weight: Annotated[float, Field(ge=0, le=1e6)] = 1
    levels: Annotated[tuple[Level, ...], Field(max_length=MAX_LEVELS)] = ()

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if self.min >= self.max:
            raise ValueError("min must be below max")
        if self.step:
            steps = (self.max - self.min) / self.step
            if steps >= MAX_LEVELS:
                raise ValueError(f"the step gives over {MAX_LEVELS} scores; leave it out to allow any score")
            if steps < 1 - TOLERANCE or abs(steps - round(steps)) > 0.01:
                raise ValueError("the step must lead from min to max")
        points = [level.points for level in self.levels]
        if len(set(points)) < len(points):
            raise ValueError("two levels have the same points")
        if any(not self.min <= value <= self.max for value in points):
            raise ValueError("a level's points lie outside min and max")
        if points and not self.step and (min(points), max(points)) != (self.min, self.max):
            raise ValueError("the lowest and highest levels must equal min and max")
        if not all(self.allows(value) for value in points):
            raise ValueError("a level's points fall between two steps")
        return self

    @cached_property
    def values(self) -> tuple[float, ...] | None:
        """Every allowed score, ascending, or None on a continuous scale."""
        if self.step:
            steps = round((self.max - self.min) / self.step)
            return tuple(round(self.min + (self.max - self.min) * i / steps, 9) for i in range(steps + 1))
        return tuple(sorted(level.points for level in self.levels)) or None

    def nearest(self, score: float) -> float:
        if self.values and score in self.values:
            # Nearly every score is one of them, and this is several times quicker.
            return self.values[self.values.index(score)]
        if self.values:
            return min(self.values, key=lambda value: abs(value - score))
        return min(max(score, self.min), self.max)

    def allows(self, score: float) -> bool:
        in_range = self.min - TOLERANCE <= score <= self.max + TOLERANCE
        return in_range and abs(self.nearest(score) - score) <= TOLERANCE

    def level_at(self, score: float) -> Level | None:
        return next((level for level in self.levels if abs(level.points - score) <= TOLERANCE), None)

    def label(self, score: float) -> str:
        """The name of the level at this score, or else the number."""
        level = self.level_at(score)
        return level.name if level else short_number(score)


class Rubric(_Part):
    title: Name
    kind: str = "score"
    task: Prose = ""
    passage: Prose = ""
    criteria: Annotated[tuple[Criterion, ...], Field(min_length=1, max_length=MAX_CRITERIA)]

    @model_validator(mode="after")
    def _check_criteria(self) -> Self:
        if self.kind not in KINDS:
            raise ValueError(f"kind must be one of {', '.join(KINDS)}")
        # Columns are matched to criteria whatever their letter case.
        names = [name.casefold() for name in self.names]
        if len(set(names)) < len(names):
            raise ValueError("two criteria have the same name")
        if not any(criterion.weight for criterion in self.criteria):
            raise ValueError("at least one criterion needs a weight above 0")
        if self.task_kind.mirrored and any(c.min != -c.max for c in self.criteria):
            raise ValueError("a comparison's scales must be symmetric about 0, such as -2 to 2")
        return self

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise RubricError(_first_problem(error)) from None

    @classmethod
    def from_toml(cls, text: str) -> Self:
        try:
            data = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise RubricError(f"The rubric is not valid TOML: {error}") from None
        if isinstance(data.get("criteria"), list):
            data["criteria"] = [with_plain_levels(criterion) for criterion in data["criteria"]]
        return cls.from_dict(data)

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    @property
    def task_kind(self) -> Kind:
        return KINDS[self.kind]

    @property
    def names(self) -> list[str]:
        return [criterion.name for criterion in self.criteria]

    @property
    def min_total(self) -> float:
        return sum(criterion.weight * criterion.min for criterion in self.criteria)

    @property
    def max_total(self) -> float:
        return sum(criterion.weight * criterion.max for criterion in self.criteria)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that a score depends on, so not with the title."""
        return hashlib.sha256(self.model_dump_json(exclude={"title"}).encode()).hexdigest()[:16]

    def total(self, scores: Mapping[str, float]) -> float | None:
        """The weighted sum, or None while a counted criterion has no score."""
        counted = [criterion for criterion in self.criteria if criterion.weight]
        if any(criterion.name not in scores for criterion in counted):
            return None
        return round(sum(criterion.weight * scores[criterion.name] for criterion in counted), 9)


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    singular = {"criteria": "criterion", "levels": "level"}
    place = ["Rubric"]
    for part in problem["loc"]:
        if isinstance(part, int):
            place[-1] = f"{singular[place[-1]]} {part + 1}"
        else:
            place.append(part)
    plainer = {"missing": "this is missing", "extra_forbidden": "a rubric has no such setting"}
    said = plainer.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    hint = f" Write levels as {LEVELS_EXAMPLE}." if "levels" in problem["loc"] else ""
    return f"{', '.join(place)}: {said}.{hint}"
