"""Any other table of students. Grades come back in its order, to be copied across."""

from pathlib import Path

from grader.exports.errors import ExportError
from grader.exports.gradebooks.gradebook import Gradebook, Student
from grader.intake.tables import read_table
from grader.intake.text import as_text

NAME = ("Name", "Student", "Student name", "Full name")
LAST = ("Last name", "Surname", "Family name")
FIRST = ("First name", "Given name", "Forename")
EMAIL = ("Email", "Email address")
LOGIN = ("Username", "Login")
ID = ("ID", "Student ID", "ID number", "Student number")


def read(path: Path) -> Gradebook:
    table = read_table(path, (*NAME, *LAST, *FIRST, *EMAIL, *LOGIN, *ID))
    columns = [table.find(*names) for names in (NAME, LAST, FIRST, EMAIL, LOGIN, ID)]
    if not any(columns):
        raise ExportError(
            f"{path.name} is not a Canvas, Moodle or Blackboard gradebook with English headings, "
            "and it has no column called Name, Last name, Email or ID that would make it a class list."
        )
    students = []
    for row in table:
        name, last, first, email, login, key = (as_text(row.cells.get(column or "")) for column in columns)
        name = f"{last}, {first}" if last and first else name or last or first
        if name or email or login or key:
            students.append(Student(row.number - 1, name, logins=(email, login), other_ids=(key,)))
    return Gradebook("", students)
