"""Canvas's rubric CSV. Its rating headings repeat, so cells are read by position."""

from collections import defaultdict

from grader.intake.errors import IntakeError, quoted
from grader.intake.numbers import number
from grader.intake.rubrics.scales import Scale, build
from grader.intake.text import fold
from predictions.rubric import Rubric

RATING_HEADINGS = ("ratingname", "ratingdescription", "ratingpoints")


def header_position(rows: list[list[str]]) -> int | None:
    headers = (
        i for i, row in enumerate(rows[:30]) if {"criterianame", "ratingpoints"} <= set(map(fold, row))
    )
    return next(headers, None)


def parse(rows: list[list[str]], header_at: int, title: str) -> list[Rubric]:
    header = [fold(cell) for cell in rows[header_at]]
    first_rating = min(header.index(heading) for heading in RATING_HEADINGS if heading in header)
    rubrics: dict[str, list[Scale]] = defaultdict(list)
    for row_number, row in enumerate(rows[header_at + 1 :], header_at + 2):
        if not any(row):
            continue
        named = defaultdict(str, zip(header, row, strict=False))
        if not named["criterianame"]:
            raise IntakeError(f"Row {row_number}: the criterion has no name.")
        scale = Scale(named["criterianame"], named["criteriadescription"])
        if named["criteriaenablerange"].lower() in ("true", "1"):
            # Each rating is the top of its range, and the last range reaches down to nothing.
            scale.ranged, scale.lowest = True, 0
        for name, description, points in _ratings(header, row, first_rating):
            value = number(points)
            if value is None:
                raise IntakeError(f"Row {row_number}: the points for {quoted(name)} are not a number.")
            scale.add_level(name, value, description)
        rubrics[named["rubricname"] or title].append(scale)
    if not rubrics:
        raise IntakeError("The rubric has column names but no criteria.")
    return [build(name, scales) for name, scales in rubrics.items()]


def _ratings(header: list[str], row: list[str], first_rating: int) -> list[tuple[str, ...]]:
    # A row may have more ratings than the header names.
    named = len(header) - next(i for i, heading in enumerate(reversed(header)) if heading)
    pattern = list(dict.fromkeys(h for h in header[first_rating:] if h in RATING_HEADINGS))
    headings = header[:named] + pattern * len(row)
    columns = [[c for h, c in zip(headings, row, strict=False) if h == wanted] for wanted in RATING_HEADINGS]
    count = max(map(len, columns))
    padded = [column + [""] * (count - len(column)) for column in columns]
    return [rating for rating in zip(*padded, strict=True) if any(rating)]
