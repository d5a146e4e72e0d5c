"""Approved grades as new tables: by name, in a class list's order, and for Canvas's rubric import."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from grader.exports.gradebooks.gradebook import Gradebook
from grader.exports.grades import Grade, all_grades, gradable_items
from grader.exports.sheets import SHEET_WRITERS, Cell, csv_chunks
from grader.exports.snapshots import snapshot
from grader.projects.models import Project
from predictions.rubric import Criterion, Rubric


def grades_by_name(project: Project, file_format: str) -> Iterator[bytes]:
    with snapshot():
        rubric = project.rubric
        rows = ([grade.item.name, grade.item.key, *_cells(rubric, grade)] for grade in all_grades(project))
        yield from SHEET_WRITERS[file_format](["Name", "ID", *_header(rubric)], rows)


def grades_in_list_order(rubric: Rubric, book: Gradebook, grades: Mapping[int, Grade]) -> Iterator[bytes]:
    """A student with no grade keeps a blank row, so that a copied column stays in step with the list."""
    by_row = {
        student.row: [student.label, *_cells(rubric, grades.get(student.row))] for student in book.students
    }
    rows = [by_row.get(row, []) for row in range(min(by_row), max(by_row) + 1)]
    return SHEET_WRITERS["xlsx"](["Student", *_header(rubric)], rows)


def _header(rubric: Rubric) -> list[str]:
    return ["Total", *rubric.names, "Feedback"]


def _cells(rubric: Rubric, grade: Grade | None) -> list[Cell]:
    return [grade.total, *map(grade.scores.get, rubric.names), grade.feedback] if grade else []


def canvas_ids(project: Project) -> dict[int, str]:
    """By item id, leaving out any Canvas id that two items claim."""
    items = gradable_items(project).filter(identity__platform="canvas").values_list("pk", "identity")
    ids = {pk: str(identity["id"]) for pk, identity in items if identity.get("id")}
    claims = Counter(ids.values())
    return {pk: canvas_id for pk, canvas_id in ids.items() if claims[canvas_id] == 1}


def canvas_rubric_scores(project: Project) -> Iterator[bytes]:
    criteria = project.rubric.criteria
    header = [f"{c.name} - {part}" for c in criteria for part in ("Rating", "Points", "Comments")]
    with snapshot():
        ids = canvas_ids(project)
        rows = (
            [ids[grade.item.pk], grade.item.name, *_ratings(criteria, grade)]
            for grade in all_grades(project)
            if grade.item.pk in ids
        )
        # Canvas would take a byte order mark for part of the first heading.
        yield from csv_chunks(["Student Id", "Student Name", *header], rows, for_excel=False)


def _ratings(criteria: Sequence[Criterion], grade: Grade) -> list[Cell]:
    cells: list[Cell] = []
    for criterion in criteria:
        score = grade.scores.get(criterion.name)
        level = None if score is None else criterion.level_at(score)
        cells += [level.name if level else "", score, ""]
    # The file has no place for a comment on the whole work, so it ends the rubric.
    cells[-1] = f"Overall: {grade.feedback}" if grade.feedback else ""
    return cells
