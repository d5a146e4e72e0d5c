"""A rubric as teachers draw it: a criterion to a row, a level to a column."""

import re
from dataclasses import dataclass

from grader.intake.errors import IntakeError, quoted
from grader.intake.numbers import number
from grader.intake.report import listed
from grader.intake.rubrics.scales import Scale, build
from grader.intake.text import fold
from predictions.rubric import MAX_CRITERIA, Rubric

_VALUE = r"[-−]?\d{1,6}(?:[.,]\d{1,4})?"
_POINTS = rf"(?P<one>{_VALUE})(?: ?(?:[-–—]|to) ?(?P<other>{_VALUE}))?"
_UNIT = r" ?(?:points?|pts?|marks?)\b\.?"
# In a heading any number is the points. In a description, "3 sources" must stay prose.
IN_HEADING = [rf"[(\[] ?{_POINTS}(?:{_UNIT})? ?[)\]]", rf"(?<![\w.]){_POINTS}(?:{_UNIT})?(?![\w%])"]
IN_CELL = [
    rf"^[(\[]?{_POINTS}{_UNIT}[)\]]?",
    rf"^[(\[]{_POINTS}[)\]]",
    rf"^{_POINTS}(?:$|\n| ?: | [-–—] )",
    rf"[(\[]{_POINTS}(?:{_UNIT})?[)\]]\.?$",
    rf"(?<![\w.]){_POINTS}{_UNIT}$",
]
_PERCENT = re.compile(rf"\(?({_VALUE}) ?%\)?$")
_MULTIPLIER = re.compile(rf"\( ?[x×] ?({_VALUE}) ?\)$")
_BRACKETS = str.maketrans("（）", "()")
NOT_LEVELS = {"score", "points", "pts", "total", "comments", "comment", "notes", "feedback", "max", "marks"}
BEST_FIRST = r"excel|exceed|exempl|outstanding|advanced|distinguished|master|strong|full|^a$"
WORST_FIRST = r"poor|begin|below|emerg|novice|weak|inadequ|unsatis|not |needs|limited|missing|^f$"
SHAPE = "Put the levels in the first row and one criterion in each row below it."


@dataclass(frozen=True)
class Points:
    low: float
    high: float
    rest: str


def parse(rows: list[list[str]], title: str) -> Rubric:
    rows = [[cell.translate(_BRACKETS) for cell in row] for row in rows if any(row)]
    while len(rows) > 1 and sum(map(bool, rows[0])) == 1:
        title = next(filter(None, rows.pop(0)))
    if len(rows) < 2:
        raise IntakeError(f"No table was found. {SHAPE}")
    if len(rows) > 3 * MAX_CRITERIA:
        raise IntakeError(f"A rubric can have at most {MAX_CRITERIA} criteria.")
    width = max(map(len, rows))
    # The corner cell is often empty, and is then lost when a table is copied.
    if all(len(row) == len(rows[0]) + 1 for row in rows[1:]) and rows[1][-1] and not _is_corner(rows[0][0]):
        rows[0].insert(0, "")
    rows = [row + [""] * (width - len(row)) for row in rows]
    columns = [column for column in zip(*rows, strict=True) if any(column)]
    if any(column[0] and _is_corner(column[0]) for column in columns[1:]) and not _is_corner(columns[0][0]):
        columns.sort(key=lambda column: not (column[0] and _is_corner(column[0])))
    rows = [list(row) for row in zip(*columns, strict=True)]
    if _pointed([row[0] for row in rows[1:]]) and _levels_run_down(rows):
        rows = [list(column) for column in columns]
    header, *body = rows
    if body and fold(body[0][0]) in ("", "points", "score") and all(len(cell) < 30 for cell in body[0]):
        header = [f"{above} {below}".strip() for above, below in zip(header, body.pop(0), strict=True)]
    body = [row for row in body if not fold(row[0]).startswith("total") and (any(row[1:]) or len(body) == 1)]
    if not body:
        raise IntakeError(f"No criteria were found. {SHAPE}")
    return build(title, _weighted(header, body, [_scale(header, row) for row in body]))


def _scale(header: list[str], row: list[str]) -> Scale:
    name, _, description = row[0].partition("\n")
    name, _, after_colon = name.partition(": ")
    scale = Scale(
        _MULTIPLIER.sub("", _PERCENT.sub("", name.strip())).strip(), f"{after_colon} {description}".strip()
    )
    if not scale.name:
        raise IntakeError(
            f"The row with {quoted(next(filter(None, row)))} has no criterion in its first cell."
        )
    levels = []
    for heading, cell in zip(header[1:], row[1:], strict=True):
        if fold(heading) == "description":
            scale.description = cell
        elif fold(heading) not in NOT_LEVELS and not fold(heading).startswith("weight") and (heading or cell):
            levels.append((heading, cell))
    in_cells = _pointed([cell for _, cell in levels if cell], IN_CELL)
    if in_cells:
        levels = [(heading, cell) for heading, cell in levels if cell]
    in_headings = _pointed([heading for heading, _ in levels])
    points = in_cells or in_headings or _by_order([heading for heading, _ in levels])
    for position, (heading, cell) in enumerate(levels):
        label = in_headings[position].rest if in_headings else heading
        label = heading if fold(label) in ("level", "band", "score") else label
        scale.add_level(
            " ".join(label.split()), points[position].high, in_cells[position].rest if in_cells else cell
        )
    scale.ranged = any(found.low < found.high for found in points)
    scale.lowest = min((found.low for found in points), default=None)
    return scale


def _pointed(texts: list[str], patterns: list[str] = IN_HEADING) -> list[Points]:
    """The points in each text, or nothing unless every one of them has some."""
    found = []
    for text in texts:
        match = next(filter(None, (re.search(pattern, text, re.I) for pattern in patterns)), None)
        if match is None:
            return []
        ends = [number(end) or 0.0 for end in match.groups() if end]
        rest = f"{text[: match.start()]} {text[match.end() :]}".strip(" \n-–—:=")
        found.append(Points(min(ends), max(ends), rest))
    return found


def _by_order(names: list[str]) -> list[Points]:
    """1, 2, 3… from the weakest level, where the names tell which end that is."""
    first, last = (names[0].lower(), names[-1].lower()) if names else ("", "")
    falling = bool(re.search(BEST_FIRST, first) or re.search(WORST_FIRST, last))
    rising = bool(re.search(BEST_FIRST, last) or re.search(WORST_FIRST, first))
    without = [name for name in names if not _pointed([name])]
    if falling == rising or len(without) < len(names):
        raise IntakeError(f"Give every level its points, as in “Proficient (3)”. None for {listed(without)}.")
    order = range(len(names), 0, -1) if falling else range(1, len(names) + 1)
    return [Points(points, points, "") for points in order]


def _weighted(header: list[str], body: list[list[str]], scales: list[Scale]) -> list[Scale]:
    column = next((i for i, heading in enumerate(header) if fold(heading).startswith("weight")), None)
    for row, scale in zip(body, scales, strict=True):
        text = row[column] if column else row[0].partition("\n")[0].partition(": ")[0].strip()
        if percent := _PERCENT.search(text):
            # A share of the grade: full marks on this criterion are worth that many out of 100.
            top = max((level["points"] for level in scale.levels), default=0)
            scale.weight = (number(percent[1]) or 0) / (top or 1)
        elif times := _MULTIPLIER.search(text):
            scale.weight = number(times[1]) or 0
        elif column and text:
            weight = number(text.strip("x× "))
            if weight is None:
                raise IntakeError(f"The weight of {quoted(scale.name)} is not a number.")
            scale.weight = weight
    return scales


def _is_corner(cell: str) -> bool:
    return not cell or fold(cell).startswith(("criteri", "categor", "trait", "dimension"))


def _levels_run_down(rows: list[list[str]]) -> bool:
    """Numbered criteria also have numbers down the side, but then the levels have theirs elsewhere."""
    headings = [heading for heading in rows[0][1:] if fold(heading) not in NOT_LEVELS]
    named_levels = any(re.search(f"{BEST_FIRST}|{WORST_FIRST}", heading.lower()) for heading in headings)
    return not (
        any(_pointed([heading]) for heading in headings) or named_levels or _pointed(rows[1][1:], IN_CELL)
    )
