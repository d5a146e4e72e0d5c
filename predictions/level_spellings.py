"""The ways in which people write a criterion's named levels in TOML, brought to one."""

from typing import Any

SYNONYMS = {"label": "name", "title": "name", "value": "points", "score": "points"}


def with_plain_levels(criterion: Any) -> Any:
    """Whatever is not recognised stays as it is, for the rubric's own checks to name."""
    if not isinstance(criterion, dict) or not isinstance(criterion.get("levels"), list | dict):
        return criterion
    written = criterion["levels"]
    if isinstance(written, dict):
        levels = [_from_pair(key, value) for key, value in written.items()]
    elif all(isinstance(level, str) for level in written):
        levels = _one_to_a_step(written, criterion)
    else:
        levels = [_from_entry(level) for level in written]
    points = [
        level["points"] for level in levels if isinstance(level, dict) and _is_number(level.get("points"))
    ]
    ends = {"min": min(points), "max": max(points)} if points else {}
    return {**ends, **criterion, "levels": levels}


def _from_entry(level: Any) -> Any:
    if isinstance(level, list) and len(level) == 2:
        return _from_pair(*level)
    if _is_number(level):
        return {"name": f"{level:g}", "points": level}
    if not isinstance(level, dict):
        return level
    renamed = {SYNONYMS.get(key, key): value for key, value in level.items()}
    return renamed if len(renamed) == len(level) else level


def _from_pair(first: Any, second: Any) -> Any:
    """`Good = 6`, `6 = "Good"`, or either key with a table of the rest."""
    if isinstance(second, dict):
        rest = _from_entry(second)
        return {"name": first, **rest} if "points" in rest else {"points": _as_number(first), **rest}
    if _is_number(second):
        return {"name": first, "points": second}
    return {"name": second, "points": _as_number(first)}


def _one_to_a_step(names: list[str], criterion: dict[str, Any]) -> list[Any]:
    """Bare names have points only if there is exactly one for each score, lowest first."""
    low, high, step = criterion.get("min", ""), criterion.get("max", ""), criterion.get("step", 1)
    if not all(map(_is_number, (low, high, step))) or abs(low + step * (len(names) - 1) - high) > 1e-9:
        return [{"name": name} for name in names]
    return [{"name": name, "points": round(low + step * place, 9)} for place, name in enumerate(names)]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e18


def _as_number(key: Any) -> Any:
    try:
        return float(key) if isinstance(key, str) else key
    except ValueError:
        return key
