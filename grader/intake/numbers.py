"""Scores as people type them."""

import math
import re
import unicodedata
from typing import Any

from grader.intake.errors import quoted
from grader.intake.text import as_text, fold
from predictions.rubric import TOLERANCE, Criterion

# What spreadsheets, R and pandas write where there is no value.
BLANKS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—"}
YES, NO = {"true", "yes", "pass"}, {"false", "no", "fail"}
_NUMBER = re.compile(r"[-+]?(?:\d{1,20}(?:[.,]\d{0,30})?|[.,]\d{1,30})(?:e[-+]?\d{1,2})?", re.I)
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_SHARE = Criterion(name="share", min=0, max=1, step=1)


class CellError(ValueError):
    """A cell cannot be used. The caller adds its place to the message."""


def number(text: str) -> float | None:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    return float(plain.replace(",", ".")) if _NUMBER.fullmatch(plain) else None


def score(cell: Any, criterion: Criterion) -> float | None:
    """A number within the criterion's range, or a level's name. None for a blank."""
    if cell is None or cell == "":
        return None
    value = cell if type(cell) in (int, float) else _typed_score(as_text(cell), criterion)
    if value is None or value != value:
        return None
    if not criterion.min - TOLERANCE <= value <= criterion.max + TOLERANCE:
        raise CellError(f"{quoted(as_text(cell))} is outside {criterion.min:g} to {criterion.max:g}.")
    return float(min(max(value, criterion.min), criterion.max))


def share(cell: Any, criterion: Criterion) -> float | None:
    """An evaluation tool's score from 0 to 1, stretched over the criterion's range."""
    value = score(cell, _SHARE)
    return None if value is None else criterion.min + value * (criterion.max - criterion.min)


def mark(cell: Any, criterion: Criterion) -> float | None:
    """Unlike a judge's score, a person's mark is a grade, so it must be one that the rubric allows."""
    value = score(cell, criterion)
    if value is None or criterion.values is None or value in criterion.values:
        return value
    nearest = criterion.nearest(value)
    if abs(nearest - value) > TOLERANCE:
        raise CellError(f"the rubric has no score of {value:g}. The nearest is {nearest:g}.")
    return nearest


def _typed_score(text: str, criterion: Criterion) -> float | None:
    value = number(text)
    if value is not None:
        if criterion.max >= 1000 and _THOUSANDS.fullmatch(text):
            raise CellError(f"the comma in {quoted(text)} could mark thousands or decimals. Leave it out.")
        return value
    # Names come before blanks, since "None" may well be a level; and exact ones first, for B+ and B-.
    for spelling in (str.casefold, fold):
        named = [level.points for level in criterion.levels if spelling(level.name) == spelling(text)]
        if len(named) == 1 and (spelling is str.casefold or not text.endswith("-")):
            return named[0]
    word = text.casefold()
    if word in BLANKS:
        return None
    if word in YES | NO and criterion.values and len(criterion.values) == 2:
        return criterion.max if word in YES else criterion.min
    earned, _, out_of = text.partition("/")
    if number(earned) is not None and math.isclose(number(out_of) or math.nan, criterion.max):
        return number(earned)
    names = ", ".join(level.name for level in criterion.levels[:8])
    raise CellError(f"{quoted(text)} is not a number" + (f" or a level ({names})." if names else "."))
