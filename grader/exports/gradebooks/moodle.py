"""A Moodle assignment's offline grading worksheet."""

import re

from grader.exports.errors import ExportError
from grader.exports.gradebooks.gradebook import Assignment, Gradebook, Grid, Header, Student
from grader.intake.text import fold

PARTICIPANT = re.compile(r"\D*(\d+)")
COLUMNS = ("Identifier", "Full name", "Email address", "ID number", "Maximum Grade", "Grade can be changed")


def read(grid: Grid) -> Gradebook | None:
    header = Header.having(grid, "Identifier", "Grade")
    if header is None:
        return None
    students, points = [], ""
    for row, (identifier, name, email, id_number, maximum, changeable) in header.body(*COLUMNS):
        if participant := PARTICIPANT.fullmatch(identifier):
            locked = "The grade is locked in Moodle." if fold(changeable) == "no" else ""
            students.append(Student(row, name, participant[1], (email,), (id_number,), locked))
            points = points or maximum
    if header.column("Scale") is not None:
        raise ExportError(
            "This assignment is graded on a Moodle scale, which takes words and not points. "
            "Set its grade type to Point and download the worksheet again."
        )
    return Gradebook(
        "Moodle",
        students,
        [Assignment(header.column("Grade") or 0, "Grade", points)],
        grid,
        feedback_column=header.column("Feedback comments"),
        bounded=True,
        upload_hint="In the Moodle assignment, choose Upload grading worksheet.",
    )
