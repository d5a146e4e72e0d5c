"""What each column of a table holds: suggested from its name, and open to correction."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice

from grader.intake.errors import IntakeError, quoted
from grader.intake.report import listed
from grader.intake.tables import Table
from grader.intake.text import as_text, fold
from predictions.rubric import Rubric

# A column's role is one of these words, or "mark:", "judge:" or "share:" and a criterion's name.
Roles = dict[str, str]
EXTRA, SKIP = "extra", "skip"
ROLE_LABELS = {
    "id": "Id",
    "text": "The work to score",
    "answer_a": "Answer A",
    "answer_b": "Answer B",
    "question": "Question",
    "reference": "Reference answer",
    "context": "Context",
    "name": "Student’s name",
    "first_name": "First name",
    "last_name": "Last name",
    "email": "Email",
    "login": "User name",
    "rater": "Who marked it",
    "comment": "Marker’s comment",
    EXTRA: "Keep for filters and export",
    SKIP: "Leave out",
}
SCORE_LABELS = {"mark": "Mark", "judge": "Judge’s score", "share": "Judge’s score from 0 to 1"}
PERSON_ROLES = ("name", "first_name", "last_name", "email", "login")
_ANSWERS = ("answer", "response", "output", "text", "completion")
# In order of preference.
HEADINGS = {
    "id": ("id", "item id", "essay id", "text id", "example id", "submission id", "student id", "identifier"),
    "text": (
        *("text", "essay", "full text", "essay text", "student answer", "student response", "response"),
        *("actual output", "answer", "output", "submission", "solution", "completion", "online text"),
    ),
    "answer_a": (*(f"{word} {side}" for side in "a1" for word in _ANSWERS), "a", "baseline"),
    "answer_b": (*(f"{word} {side}" for side in "b2" for word in _ANSWERS), "b", "candidate"),
    "question": ("question", "user input", "input", "query", "prompt"),
    "reference": ("reference", "reference answer", "ground truth", "ground truths", "expected output"),
    "context": ("retrieved contexts", "retrieval context", "context", "contexts"),
    "name": ("student", "student name", "full name", "name"),
    "first_name": ("first name", "given name", "forename"),
    "last_name": ("last name", "surname", "family name"),
    "email": ("email", "email address"),
    "login": ("username", "sis login id", "login"),
    "rater": ("rater", "marker", "marked by", "annotator"),
}
_NAMED_RATER = re.compile(r"mark\.(.+)\.([^.]+)|(.+?)[ _.(-]*((?:rater|marker)[ _]?\w+|\(\d+\))\)?", re.I)


def label_of(role: str) -> str:
    """A kind of task may have fields of its own, which go by their names."""
    return ROLE_LABELS.get(role) or role.replace("_", " ").capitalize()


def expected_headings(rubric: Rubric) -> list[str]:
    return [*rubric.names, *(heading for headings in HEADINGS.values() for heading in headings[:3])]


def choices(rubric: Rubric, fields: tuple[str, ...]) -> dict[str, str]:
    """Every role on offer, with its label. `fields` are the texts that this table may hold."""
    absent = {"text", "answer_a", "answer_b", "question", "reference", "context"} - set(fields)
    absent |= set(PERSON_ROLES) if rubric.task_kind.mirrored else set()
    own = {field: label_of(field) for field in fields if field not in ROLE_LABELS}
    scores = {
        f"{kind}:{name}": f"{label}: {name}" for kind, label in SCORE_LABELS.items() for name in rubric.names
    }
    return {role: label for role, label in ROLE_LABELS.items() if role not in absent} | own | scores


def suggest(table: Table, rubric: Rubric, fields: tuple[str, ...], *, people: bool = True) -> Roles:
    roles = dict.fromkeys(table.columns, EXTRA)
    offered = choices(rubric, fields)
    for column in table.columns:
        role = _score_role(column, rubric)
        if role and not _holds_prose(table, column):
            roles[column] = role
    for role, headings in (HEADINGS | {field: HEADINGS.get(field, (field,)) for field in fields}).items():
        if role in offered and (people or role not in PERSON_ROLES):
            found = (table.find(heading) for heading in headings)
            if free := next((column for column in found if column and roles[column] == EXTRA), None):
                roles[free] = role
    # Canvas gives each criterion's rating beside its points.
    for column, role in roles.items():
        if role.startswith("mark:") and column.endswith(" - Rating") and f"{column[:-6]}Points" in roles:
            roles[column] = EXTRA
    return roles


def rater_of(column: str, criterion: str) -> str:
    """Whom a mark column names, as in "mark.Ideas.Ann" or "Ideas rater 2". Empty for the main mark."""
    match = None if fold(column) == fold(criterion) else _NAMED_RATER.fullmatch(column)
    if not match:
        return ""
    rater = match[2] or match[4]
    return f"rater {rater.strip('()')}" if rater.startswith("(") else rater


def check(
    table: Table, roles: Mapping[str, str], offered: Mapping[str, str], needed: tuple[str, ...]
) -> None:
    for column, role in roles.items():
        if column not in table.columns:
            raise IntakeError(f"{table.name} has no column called {quoted(column)}.")
        if role not in offered:
            raise IntakeError(f"{quoted(role)} is not something that a column can hold.")
    for role, count in Counter(roles.values()).items():
        if count > 1 and ":" not in role and role not in (EXTRA, SKIP, "text", "context"):
            raise IntakeError(f"Only one column of {table.name} can be “{label_of(role)}”.")
    for role in needed:
        if role not in roles.values():
            raise IntakeError(
                f"{table.name} has no “{role}” column ({label_of(role).lower()}). "
                f"Its columns are {listed(table.columns, 15)}."
            )


def _holds_prose(table: Table, column: str) -> bool:
    """A criterion may be called "Context" or "Answer", like the column with the text that it is about."""
    if not any(fold(column) == fold(heading) for headings in HEADINGS.values() for heading in headings):
        return False
    return any(len(as_text(row.cells.get(column))) > 40 for row in islice(table, 50))


def _score_role(column: str, rubric: Rubric) -> str | None:
    if len(column) > 500:
        return None

    def criterion(name: str) -> str | None:
        exact = (known for known in rubric.names if known.casefold() == name.casefold())
        return next(exact, None) or next((known for known in rubric.names if fold(known) == fold(name)), None)

    patterns = (
        ("mark", r"(.+)"),
        ("judge", r"judge\.(.+)\.\d+"),
        ("judge", r"judge\.(.+)"),
        ("share", r"metric\.(.+)"),
        ("mark", r"(.+) - (?:points|rating)"),
    )
    for kind, pattern in patterns:
        if (match := re.fullmatch(pattern, column, re.I)) and (name := criterion(match[1])):
            return f"{kind}:{name}"
    if (match := _NAMED_RATER.fullmatch(column)) and (name := criterion(match[1] or match[3])):
        return f"mark:{name}"
    return None
