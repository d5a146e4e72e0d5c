"""What a teacher is asked before her gradebook is filled."""

import math
from typing import Any

from django import forms

from grader.exports.errors import ExportError
from grader.exports.gradebooks.filling import Entry, entries_for, place_items, points_of
from grader.exports.gradebooks.gradebook import Assignment, Gradebook, Student
from grader.exports.gradebooks.matching import Match, match_items
from grader.exports.grades import Grade, gradable_items, grades_of
from grader.formatting import points
from grader.intake.text import fold
from grader.projects.models import Project

MAX_ITEMS = 20_000
MAX_QUESTIONS = 2_000
# Past this many options on the page, a question offers only the students that the work could be from.
MAX_OPTIONS = 100_000


class FillForm(forms.Form):
    """With no `answers` yet, each field starts at its safe or likely value."""

    def __init__(self, project: Project, book: Gradebook, answers: dict[str, str] | None = None) -> None:
        items = list(gradable_items(project)[: MAX_ITEMS + 1])
        if len(items) > MAX_ITEMS:
            raise ExportError(f"A gradebook can be filled from a project of at most {MAX_ITEMS:,} items.")
        self.project, self.book = project, book
        self.matches = match_items(items, book)
        self.doubts = [match for match in self.matches if match.doubt and match.item.is_approved]
        if len(self.doubts) > MAX_QUESTIONS:
            raise ExportError(f"{len(self.doubts):,} items match no one for certain. Is this the right file?")
        super().__init__(self._first_answers() if answers is None else answers)
        if book.assignments:
            self._ask_assignment()
            self._ask_scale()
        self._ask_students()

    @property
    def assignment(self) -> Assignment | None:
        chosen = self.data.get("assignment")
        return next((each for each in self.book.assignments if str(each.column) == chosen), None)

    @property
    def their_points(self) -> float | None:
        return points_of(self.assignment) if self.assignment else None

    @property
    def questions(self) -> list[tuple[Match, forms.BoundField]]:
        return [(match, self[_question(match)]) for match in self.doubts]

    def _first_answers(self) -> dict[str, str]:
        answers = {_question(match): str(match.candidates[0].row) for match in self.doubts if match.likely}
        assignments = self.book.assignments
        if len(assignments) > 1:
            title = fold(self.project.title)
            assignments = [each for each in assignments if fold(each.title.rsplit("(", 1)[0]) == title]
        if len(assignments) == 1:
            answers["assignment"] = str(assignments[0].column)
        return {**answers, "with_feedback": "on"}

    def _ask_assignment(self) -> None:
        self.fields["assignment"] = forms.ChoiceField(
            choices=[("", "Choose…"), *((str(each.column), each.title) for each in self.book.assignments)],
            widget=forms.Select({"data-submit": True}),
            error_messages={"required": "Choose the assignment to fill in."},
        )
        if self.book.feedback_column is not None:
            self.fields["with_feedback"] = forms.BooleanField(
                required=False, widget=forms.CheckboxInput({"data-submit": True})
            )

    def _ask_scale(self) -> None:
        theirs, ours = self.their_points, self.project.rubric.max_total
        if theirs and ours > 0 and not math.isclose(theirs, ours):
            self.fields["factor"] = forms.TypedChoiceField(
                label=f"The rubric is out of {points(ours)} and this assignment is out of {points(theirs)}.",
                choices=[
                    (
                        repr(theirs / ours),
                        f"Scale the grades, so that {points(ours)} becomes {points(theirs)}",
                    ),
                    ("1", "Enter the grades as they are"),
                ],
                coerce=float,
                widget=forms.RadioSelect({"data-submit": True}),
                error_messages=dict.fromkeys(
                    ["required", "invalid_choice"], "Choose whether to scale the grades."
                ),
            )

    def _ask_students(self) -> None:
        taken = {match.candidates[0].row for match in self.matches if not match.doubt}
        free = [student for student in self.book.students if student.row not in taken]
        if len(free) * len(self.doubts) > MAX_OPTIONS:
            free = []
        for match in self.doubts:
            offered = {str(student.row): student for student in (*match.candidates[:50], *free)}
            self.fields[_question(match)] = forms.TypedChoiceField(
                required=False,
                choices=[("", "Leave this grade out"), *((row, each.label) for row, each in offered.items())],
                coerce=offered.get,
                empty_value=None,
            )

    def clean(self) -> dict[str, Any]:
        answers: dict[int, Student | None] = {
            match.item.pk: self.cleaned_data.get(_question(match)) for match in self.doubts
        }
        try:
            placed = place_items(self.matches, answers)
        except ExportError as error:
            raise forms.ValidationError(str(error)) from None
        grades = grades_of(self.project, list(placed.values()))
        self.grades: dict[int, Grade] = {row: grades[item.pk] for row, item in placed.items()}
        return self.cleaned_data

    def entries(self) -> list[Entry]:
        """Empty until every needed answer is given."""
        if not self.is_valid() or self.assignment is None:
            return []
        return entries_for(self.book, self.assignment, self.grades, self.cleaned_data.get("factor", 1))


def _question(match: Match) -> str:
    return f"item-{match.item.pk}"
