import csv
import io

import pytest
from django.urls import reverse

from grader.projects.models import Item
from grader.review.models import Feedback
from tests.exports.gradebooks import MOODLE, Visit, student
from tests.support.factories import make_item


@pytest.fixture
def fetch(owner_client, project):
    """Jane's feedback fits her grade, Sam's was written for another, and José is not graded."""
    for name, number, text in [
        ("Jane Doe", "31", '=Good, "Jané" <b>!\nKeep on.'),
        ("Sam Lee", "33", "Stale."),
    ]:
        item = student(project, name, (3, 2), key=number, platform="moodle", id=number)
        written_for = [3, 2] if number == "31" else [4, 4]
        Feedback.objects.create(item=item, text=text, written_for=written_for, work_digest=item.digest)
    student(project, "José Núñez", platform="moodle", id="32")
    return lambda name: owner_client.get(reverse(f"exports:{name}", args=[project.pk]))


def rows(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def test_moodle_gets_feedback_as_text_and_keeps_its_own_where_ours_is_held(fetch, owner_client, project):
    visit = Visit(owner_client, project, MOODLE)

    assert [row[-1] for row in rows(visit.filled())[1:]] == [
        '<p>=Good, "Jan&#233;" &lt;b&gt;!</p><p>Keep on.</p>',
        "Well done",
        "Written in Moodle",
    ]
    assert rows(visit.filled(with_feedback=""))[1][-1] == ""
    assert "written for another score" in visit.page.text


def test_sheets_show_approved_grades_and_only_the_feedback_written_for_them(fetch):
    page = fetch("feedback_sheets").text

    assert "&lt;b&gt;" in page
    assert "Proficient" in page
    assert "Stale." not in page
    assert "José" not in page


def test_the_grade_table_is_in_order_of_name_and_holds_no_draft(fetch):
    assert rows(fetch("grades_csv").getvalue()) == [
        ["Name", "ID", "Total", "Ideas", "Style", "Feedback"],
        ["Jane Doe", "31", "5.0", "3.0", "2.0", '\'=Good, "Jané" <b>!\nKeep on.'],
        ["Sam Lee", "33", "5.0", "3.0", "2.0", ""],
    ]


def test_canvas_gets_ratings_for_work_that_alone_has_its_id(fetch, project):
    student(project, "obiada", (4, 1), platform="canvas", id="4821")
    student(project, "twice", (1, 1), platform="canvas", id="4822")
    student(project, "twice", platform="canvas", id="4822")

    data = fetch("canvas_rubric").getvalue()

    assert data.startswith(b"Student Id,Student Name,Ideas - Rating,Ideas - Points,Ideas - Comments,Style")
    assert rows(data)[1:] == [["4821", "obiada", "Advanced", "4.0", "", "Beginning", "1.0", ""]]


def test_canvas_gets_released_feedback_once_and_held_feedback_never(fetch, project):
    for number, written_for in [("4821", [4, 1]), ("4822", [1, 1])]:
        item = student(project, number, (4, 1), platform="canvas", id=number)
        Feedback.objects.create(
            item=item, text="- Good,\né", written_for=written_for, work_digest=item.digest
        )

    comments = [row[4::3] for row in rows(fetch("canvas_rubric").getvalue())[1:]]

    assert comments == [["", "Overall: - Good,\né"], ["", ""]]


def test_the_export_page_sends_only_drafts_to_review_and_held_work_to_the_items(fetch, project):
    make_item(project, "scan", state=Item.State.HELD)

    page = fetch("index").text

    assert "2 of 4 grades approved" in page
    assert "Review the other 1<" in page
    assert "1 item is held" in page
