"""What the rubric readers share."""

from dataclasses import dataclass, field
from typing import Any

from grader.intake.errors import IntakeError, quoted
from predictions.rubric import Rubric, RubricError


@dataclass
class Scale:
    """One criterion as a table gave it."""

    name: str
    description: str = ""
    levels: list[dict[str, Any]] = field(default_factory=list)
    # Whole scores between the levels are allowed too.
    ranged: bool = False
    lowest: float | None = None
    weight: float = 1

    def add_level(self, name: str, points: float, description: str) -> None:
        self.levels.append({"name": name or f"{points:g}", "points": points, "description": description})

    def to_dict(self) -> dict[str, Any]:
        points = [level["points"] for level in self.levels]
        if len(points) < 2:
            raise IntakeError(f"The criterion {quoted(self.name)} needs at least two levels.")
        low = min(points if self.lowest is None else [*points, self.lowest])
        steps = [step for step in (1, 0.5, 0.25, 0.1, 0.01) if all(_divides(step, p - low) for p in points)]
        return {
            "name": self.name,
            "description": self.description,
            "min": low,
            "max": max(points),
            "step": steps[0] if self.ranged and steps else None,
            "weight": self.weight,
            "levels": sorted(self.levels, key=lambda level: level["points"]),
        }


def build(title: str, scales: list[Scale]) -> Rubric:
    try:
        return Rubric.from_dict({"title": title[:200], "criteria": [scale.to_dict() for scale in scales]})
    except RubricError as error:
        raise IntakeError(str(error)) from None


def _divides(step: float, distance: float) -> bool:
    return abs(distance / step - round(distance / step)) < 1e-6
