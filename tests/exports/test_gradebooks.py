import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.exports import gradebooks
from grader.exports.gradebooks.cells import with_cells
from grader.projects.models import Item
from tests.exports.gradebooks import BLACKBOARD, CANVAS, MOODLE, Visit, student
from tests.support.factories import make_mark

JANE_FILLED = CANVAS.replace("9.50,,95", "9.50,7.00,95")


@pytest.fixture
def jane(project):
    return student(project, "doejane", (3, 4), platform="canvas", id="4821")


@pytest.fixture
def visit(owner_client, project):
    return lambda *file: Visit(owner_client, project, *file)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
def test_only_the_approved_grade_changes_in_a_canvas_gradebook(visit, project, jane, encoding, line_end):
    make_mark(student(project, "nunezjose", platform="canvas", id="4822"), {"Ideas": 4})

    def saved(text):
        return ("\ufeff" * (encoding == "utf-16-be") + text).replace("\n", line_end).encode(encoding)

    assert visit(saved(CANVAS)).filled() == saved(JANE_FILLED)


def test_a_gradebook_with_decimal_commas_gets_them(visit, jane):
    def european(text):
        return text.replace(",", ";").replace("; ", ", ").replace(".", ",")

    assert visit(european(CANVAS)).filled().decode() == european(JANE_FILLED)


def test_grades_are_scaled_only_when_she_says_so(visit, jane):
    opened = visit(CANVAS.replace("8.00,(", "100.00,("))

    assert "Choose whether to scale" in opened.send().text
    assert b"9.50,87.50,95" in opened.filled(factor="12.5")
    assert b"9.50,7.00,95" in opened.filled(factor="1")


def test_she_picks_the_column_when_no_title_matches(visit, jane):
    opened = visit(CANVAS.replace("Persuasive essay", "Essay 1"))

    assert "Choose the assignment" in opened.send().text
    assert "Current Score" not in opened.page.text
    assert b"9.50,7.00,95" in opened.filled(assignment="6")


def test_excused_and_left_out_students_keep_their_cells(visit, project):
    student(project, "leesam", (2, 2), platform="canvas", id="4824")
    opted_out = student(project, "doejane", (3, 4), platform="canvas", id="4821")
    project.items.filter(pk=opted_out.pk).update(state=Item.State.EXCLUDED)

    opened = visit(CANVAS)

    assert "Excused" in opened.page.text
    assert opened.filled().decode() == CANVAS


def test_a_shared_name_is_asked_about_and_goes_nowhere_until_answered(visit, project):
    sam = student(project, "Sam Lee", (4, 4))

    opened = visit(CANVAS)

    assert opened.doubts == {"Sam Lee": "Several students have this name."}
    assert opened.filled().decode() == CANVAS
    assert opened.filled(**{f"item-{sam.pk}": "5"}).decode() == CANVAS.replace("7.00,2.00", "7.00,8.00")


def test_a_name_alone_is_offered_for_her_to_check(visit, project):
    student(project, "JANE DOE", (3, 4))

    opened = visit(CANVAS)

    assert opened.doubts == {"JANE DOE": "Matched by name alone."}
    assert opened.filled().decode() == JANE_FILLED


@pytest.mark.parametrize(
    ("name", "identity"),
    [
        ("groupseven", {"platform": "canvas", "id": "4821"}),
        ("doejane", {"platform": "canvas", "id": "1234"}),
        ("Ada Obi", {"platform": "moodle", "id": "4821"}),
        ("Ada Obi", {"key": "4821"}),
    ],
)
def test_an_id_and_a_name_that_disagree_place_no_grade(visit, project, name, identity):
    student(project, name, (3, 4), **identity)

    opened = visit(CANVAS)

    assert list(opened.doubts) == [name]
    assert opened.filled().decode() == CANVAS


def test_a_second_submission_puts_the_first_in_doubt_even_as_a_draft(visit, project, jane):
    student(project, "doejane", platform="canvas", id="4821")

    assert visit(CANVAS).filled().decode() == CANVAS


def test_one_student_cannot_be_given_two_grades(visit, project, jane):
    other = student(project, "Jane Doe", (1, 1))

    assert "cannot have two grades" in visit(CANVAS).send(**{f"item-{other.pk}": "3"}).text


def test_a_moodle_worksheet_keeps_locked_grades_and_comments(visit, project):
    for name, participant in [("Jane Doe", "31"), ("José Núñez", "32"), ("Sam Lee", "33")]:
        student(project, name, (3, 2), platform="moodle", id=participant)

    opened = visit(MOODLE)

    assert "locked in Moodle" in opened.page.text
    assert opened.filled().decode() == MOODLE.replace("Submitted,,", "Submitted,5.00,")


def test_a_grade_that_moodle_would_skip_is_reported(visit, project):
    student(project, "Jane Doe", (4, 4), platform="moodle", id="31")

    page = visit(MOODLE.replace("8.00", "5.00")).send(factor="1", download=[])

    assert "takes only grades from 0 to 5.00" in page.text


def test_blackboards_tab_separated_file_is_filled(visit, project):
    student(project, "Jane Doe", (3, 4), platform="blackboard", login="JDoe")

    filled = visit(BLACKBOARD.encode("utf-16"), "gc.xls").filled()

    assert filled == BLACKBOARD.replace("Needs Grading", "7.00").encode("utf-16")


def test_any_other_class_list_gives_a_sheet_in_its_order(visit, project):
    student(project, "Jane Doe", (3, 4), email="jane@example.org")
    student(project, "Sam Lee", email="sam@example.org")
    class_list = (
        "Last Name,First Name,Email Address\nLee,Sam,sam@example.org\n,,\nDoe,Jane,jane@example.org\n"
    )

    sheet = openpyxl.load_workbook(io.BytesIO(visit(class_list).filled())).active

    assert [row[:2] for row in sheet.values] == [
        ("Student", "Total"),
        ("Lee, Sam (sam@example.org)", None),
        (None, None),
        ("Doe, Jane (jane@example.org)", 7),
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("grades.csv", CANVAS.replace('"Doe, Jane"', "Doe, Jane"), "Row 4 has more cells"),
        ("grades.csv", CANVAS + '"Open,1', "not closed"),
        ("grades.csv", "a,b\n1,2\n", "grades.csv is not a Canvas"),
        ("grades.csv", " ", "grades.csv is empty"),
        ("grades.pdf", "%PDF", "grades.pdf cannot be read as a table"),
        ("grades.csv", MOODLE.replace("Maximum Grade", "Scale"), "Moodle scale"),
        ("grades.csv", CANVAS + "\n" * gradebooks.MAX_ROWS, "limit of 20,000 rows"),
        ("grades.csv", "x" * (gradebooks.MAX_BYTES + 1), "limit of 10 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unusable_file_is_refused_with_the_cause(visit, jane, name, data, cause):
    assert cause in visit(data, name).page.text


CELLS = st.text('ab ,;"\n\ré', max_size=5)


@given(
    st.lists(st.lists(CELLS, min_size=2, max_size=4), min_size=1, max_size=5),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.data(),
)
def test_changing_a_cell_changes_that_cell_alone(rows, quoting, data):
    text = io.StringIO()
    csv.writer(text, delimiter=";", quoting=quoting).writerows(rows)
    row, column = data.draw(st.integers(0, len(rows) - 1)), data.draw(st.integers(0, 1))
    rows[row][column] = data.draw(CELLS)

    changed = with_cells(text.getvalue().encode(), "utf-8", ";", {(row, column): rows[row][column]})

    assert list(csv.reader(io.StringIO(changed.decode(), newline=""), delimiter=";")) == rows
