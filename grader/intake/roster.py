"""The class list: who should have handed in work."""

import re
from itertools import islice
from pathlib import Path

from grader.formatting import counted
from grader.intake import limits, matching, redaction
from grader.intake.entries import natural_name
from grader.intake.errors import IntakeError
from grader.intake.mapping import HEADINGS, PERSON_ROLES
from grader.intake.models import Student
from grader.intake.people import Directory
from grader.intake.report import listed
from grader.intake.tables import Row, Table, read_table
from grader.intake.text import as_text
from grader.projects.models import Project

NOT_STUDENTS = {"Points Possible", "Test Student"}


def platform_of(table: Table) -> str:
    if (
        table.find("ID")
        and table.find("SIS Login ID", "SIS User ID", "Section")
        and table.find("Student", "LastName")
    ):
        return "canvas"
    if table.find("Identifier") and table.find("Full name", "Last modified (grade)"):
        return "moodle"
    return "blackboard" if table.find("Username") and table.find("Last Access", "Availability") else ""


def is_gradebook(path: Path) -> bool:
    if path.suffix.lower() not in (".csv", ".xls") or path.stat().st_size > 10 * limits.MB:
        return False
    table = read_table(path)
    # A table of work may have these columns too, with its texts under any name.
    cells = (cell for row in islice(table, 50) for cell in row.cells.values())
    return (
        bool(platform_of(table))
        and not table.find(*HEADINGS["text"])
        and all(len(as_text(c)) < 100 for c in cells)
    )


def platform_id(platform: str, cell: str) -> str:
    """Moodle writes the word for participant, in the teacher's language, before the number."""
    return re.sub(r"\D", "", cell) if platform == "moodle" else re.sub(r"^(\d+)\.0$", r"\1", cell)


def read_students(project: Project, path: Path) -> list[Student]:
    table = read_table(path, [heading for role in ("id", *PERSON_ROLES) for heading in HEADINGS[role]])
    platform = platform_of(table)
    columns = {role: table.find(*HEADINGS[role]) for role in ("id", *PERSON_ROLES)}
    # The school's own number, which a teacher's table may use in place of the platform's.
    columns["number"] = table.find("SIS User ID", "ID number") if platform else None
    if not any(columns[role] for role in ("name", "first_name", "last_name")):
        raise IntakeError(f"{table.name} has no “Name” column. Its columns are {listed(table.columns)}.")
    # A gradebook's other columns are grades for other work, which are none of this project's business.
    others = [table.find("Section"), table.find("Group")] if platform else table.columns
    kept = [column for column in others if column and column not in columns.values()]

    def student(row: Row) -> Student:
        cell = {role: as_text(row.cells.get(column or ""))[:200] for role, column in columns.items()}
        identity = {"platform": platform, "id": platform_id(platform, cell["id"])}
        identity |= {role: cell[role] for role in ("login", "email", "number")}
        return Student(
            project=project,
            name=natural_name(cell["name"] or f"{cell['first_name']} {cell['last_name']}"),
            identity={field: value for field, value in identity.items() if value},
            extra={column: value for column in kept if (value := as_text(row.cells.get(column))[:200])},
        )

    students = []
    for found in map(student, table):
        if found.name and found.name not in NOT_STUDENTS:
            students.append(found)
        if len(students) > limits.FILES:
            raise IntakeError(f"{table.name} lists more than the limit of {limits.FILES:,} students.")
    if not students:
        raise IntakeError(f"{table.name} lists no students.")
    return students


def load_roster(project: Project, path: Path) -> str:
    """Adds to the list, so that each section can bring its own file. Returns a sentence on the result."""
    students = read_students(project, path)
    listed_before = Directory(project.students.all())
    with redaction.changing_names(project):
        for student in students:
            same = listed_before.find(student.name, student.identity)
            if len(same) == 1:
                same[0].identity |= student.identity
                same[0].extra |= student.extra
                same[0].save(update_fields=["identity", "extra"])
                if same[0].item:
                    matching.attach(same[0], same[0].item)
            elif not same:
                student.save()
        matching.link_unlisted(project)
    missing = project.students.filter(item=None, left_out=False).count()
    return f"{counted(project.students.count(), 'student')} on the class list; {missing:,} without work."
