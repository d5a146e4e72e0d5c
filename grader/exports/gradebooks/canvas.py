"""The file from Canvas's Grades page, under Export."""

import re

from grader.exports.errors import ExportError
from grader.exports.gradebooks.gradebook import Assignment, Gradebook, Grid, Header, Student
from grader.intake.text import fold

# Canvas's own totals and custom columns have no id after their titles.
ASSIGNMENT = re.compile(r"(.+?)\s*\(\d+\)")
COLUMNS = ("Student", "LastName", "FirstName", "ID", "SIS Login ID", "SIS User ID", "Integration ID")


def read(grid: Grid) -> Gradebook | None:
    header = Header.having(grid, "Student", "ID", "Section") or Header.having(
        grid, "LastName", "ID", "Section"
    )
    if header is None:
        return None
    students, points = [], {}
    for row, (whole, last, first, user_id, login, *others) in header.body(*COLUMNS):
        if fold(whole or last) == fold("Points Possible"):
            points = dict(enumerate(grid[row]))
        elif user_id:
            students.append(Student(row, whole or f"{last}, {first}", user_id, (login,), tuple(others)))
    assignments = [
        Assignment(column, title, points.get(column, "").strip())
        for column, title in enumerate(header.titles)
        if ASSIGNMENT.fullmatch(title) and fold(points.get(column, "")) != fold("(read only)")
    ]
    if not assignments and not points:
        return None
    if not assignments:
        raise ExportError("This gradebook has no assignment. Publish it in Canvas, then export again.")
    return Gradebook(
        "Canvas", students, assignments, grid, upload_hint="In Canvas, open Grades, then Import."
    )
