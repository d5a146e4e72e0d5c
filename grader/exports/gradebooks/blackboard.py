"""Blackboard's download for working offline, separated by commas or, as ".xls", by tabs."""

import re

from grader.exports.gradebooks.gradebook import Assignment, Gradebook, Grid, Header, Student

# "Essay [Total Pts: 100 Score] |4821". Calculated columns say "up to" before their points.
ASSIGNMENT = re.compile(r"(.+?) ?\[Total Pts: ([\d.,]+) Score\] ?\|\d+", re.IGNORECASE)


def read(grid: Grid) -> Gradebook | None:
    header = Header.having(grid, "Username")
    matches = enumerate(map(ASSIGNMENT.fullmatch, header.titles if header else []))
    assignments = [Assignment(column, match[1], match[2]) for column, match in matches if match]
    if header is None or not assignments:
        return None
    students = [
        Student(row, f"{last}, {first}".strip(", "), logins=(username,), other_ids=(student_id,))
        for row, (last, first, username, student_id) in header.body(
            "Last Name", "First Name", "Username", "Student ID"
        )
        if username
    ]
    hint = "In Blackboard's gradebook, choose Upload."
    return Gradebook("Blackboard", students, assignments, grid, upload_hint=hint)
