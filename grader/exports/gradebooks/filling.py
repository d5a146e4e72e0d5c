"""Putting approved grades into a gradebook, as the teacher chose."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from html import escape

from grader.exports.errors import ExportError
from grader.exports.gradebooks.cells import Place
from grader.exports.gradebooks.gradebook import Assignment, Gradebook, Student
from grader.exports.gradebooks.matching import Match
from grader.exports.grades import Grade
from grader.intake.numbers import number
from grader.intake.text import fold
from grader.projects.models import Item

# What Canvas shows where a student is not to be graded.
EXCUSED = {"ex": "Excused in the gradebook.", "na": "Not assigned this work."}


@dataclass(frozen=True)
class Entry:
    student: Student
    grade: Grade
    # The cell as it will be and as it was.
    new: str
    old: str
    # Why the cell stays as it was.
    left: str = ""

    @property
    def replaces(self) -> bool:
        return bool(self.old) and not self.left and number(self.old) != number(self.new)


def place_items(matches: list[Match], answers: Mapping[int, Student | None]) -> dict[int, Item]:
    """The approved item for each row. `answers` settles doubts, by item id; unanswered goes nowhere."""
    placed: dict[int, Item] = {}
    for match in matches:
        student = answers.get(match.item.pk) if match.doubt else match.candidates[0]
        if student and match.item.is_approved:
            if student.row in placed:
                raise ExportError(
                    f"{student.label} cannot have two grades, from {placed[student.row].key} "
                    f"and from {match.item.key}. Leave one out."
                )
            placed[student.row] = match.item
    return placed


def points_of(assignment: Assignment) -> float | None:
    # "1,000.00" and "1.000,00": only the last mark is the decimal one.
    text = assignment.points
    last = max(text.rfind("."), text.rfind(","), 0)
    return number(text[:last].replace(",", "").replace(".", "") + text[last:])


def entries_for(
    book: Gradebook, assignment: Assignment, grades: Mapping[int, Grade], factor: float = 1
) -> list[Entry]:
    """`grades` is by row. Each total is multiplied by `factor`."""
    points = points_of(assignment)
    comma = assignment.points.rfind(",") > assignment.points.rfind(".")
    entries = []
    for student in book.students:
        if grade := grades.get(student.row):
            value = Decimal(f"{grade.total * factor:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP) + 0
            old = book.cell(student, assignment.column)
            left = student.locked or EXCUSED.get(fold(old), "")
            if book.bounded and (value < 0 or (points and float(value) > points)):
                left = left or f"{book.platform} takes only grades from 0 to {assignment.points}."
            entries.append(Entry(student, grade, str(value).replace(".", "," if comma else "."), old, left))
    return entries


def changed_cells(
    book: Gradebook, assignment: Assignment, entries: list[Entry], *, with_feedback: bool
) -> dict[Place, str]:
    cells = {}
    for entry in entries:
        if entry.left:
            continue
        cells[entry.student.row, assignment.column] = entry.new
        # An empty cell would erase a comment that is already there.
        if with_feedback and book.feedback_column is not None and entry.grade.feedback:
            cells[entry.student.row, book.feedback_column] = _as_html(entry.grade.feedback)
    return cells


def _as_html(text: str) -> str:
    """Moodle shows the cell as HTML. In ASCII, it reads the same whatever the file's encoding is."""
    lines = "".join(f"<p>{escape(line, quote=False)}</p>" for line in text.splitlines() if line.strip())
    return lines.encode("ascii", "xmlcharrefreplace").decode()
