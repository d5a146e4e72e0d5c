"""Work, marks and names stay with the right student when files follow one another."""

import pytest
from django.urls import reverse

from grader.intake import fixes
from grader.intake.loading import IntakeError, load_items, load_marks
from grader.intake.roster import load_roster
from grader.projects.deletion import delete_item
from grader.review.feedback import StudentFeedback, feedback_for
from tests.support.desk import open_desk
from tests.support.documents import zipped
from tests.support.factories import make_item

CLASS_LIST = "Student,ID,SIS Login ID,Section\nAnn Roe,4821,aroe,P1\nBen Ito,4822,bito,P1\n"


def test_work_given_to_another_student_no_longer_answers_to_the_first_ones_id(project, hand_in, save):
    load_roster(project, save("class.csv", CLASS_LIST))
    hand_in({"roeann_4821_1_essay.txt": "His essay, sent from her account."})
    fixes.assign(project, project.items.get(), project.students.get(name="Ben Ito"))

    hand_in({"roeann_4821_2_essay.txt": "Her own essay."})
    load_marks(project, save("marks.csv", "id,Ideas,Style\n4821,4,4\n"))

    assert {item.name: (item.key, item.work["text"], item.grade_total) for item in project.items.all()} == {
        "Ann Roe": ("4821", "Her own essay.", 8),
        "Ben Ito": ("4822", "His essay, sent from her account.", None),
    }


def test_a_mark_whose_id_and_name_are_two_students_is_refused(project, save):
    load_items(project, save("work.csv", "id,name,text\n1,Ben Ito,His.\n2,Ann Roe,Hers.\n"))
    with pytest.raises(IntakeError, match="Row 2: the id “1” is Ben Ito’s, but the row names “Ann Roe”"):
        load_marks(project, save("marks.csv", "id,name,Ideas,Style\n1,Ann Roe,4,4\n2,Ben Ito,1,1\n"))
    assert not project.marks.exists()

    load_marks(project, save("marks.csv", "id,name,Ideas,Style\n1,Benjamin Ito,1,1\n2,Roe Ann,4,4\n"))
    assert dict(project.items.values_list("name", "grade_total")) == {"Ben Ito": 2, "Ann Roe": 8}


def test_another_class_that_is_numbered_from_one_overwrites_nobodys_work(project, save):
    load_items(project, save("p1.csv", "id,name,text\n1,Ann Roe,Hers.\n2,Ben Ito,His.\n"))
    second = "id,name,text,Ideas,Style\n1,Cy Park,Another class.,4,4\n2,Ben Itoh,His second draft.,,\n"
    report = load_items(project, save("p2.csv", second))

    assert {item.name: (item.work["text"], item.grade_total) for item in project.items.all()} == {
        "Ann Roe": ("Hers.", None),
        "Ben Itoh": ("His second draft.", None),
    }
    assert report.waiting == {"1"}
    assert "Cy Park" in project.items.get(key="1").versions.get(used=False).label


def test_a_file_that_corrects_one_criterion_keeps_the_marks_for_the_others(project, save):
    load_items(project, save("work.csv", "id,text,Ideas,Style\n1,Hers.,3,2\n"))
    for _ in range(2):
        load_marks(project, save("style.csv", "id,Style\n1,4\n"))

    item = project.items.get()
    assert (item.grade.scores, item.grade_total, item.marks.count()) == ({"Ideas": 3, "Style": 4}, 7, 2)


def test_a_row_known_only_by_its_email_loses_its_writers_name_and_number(project, save):
    load_roster(project, save("class.csv", "Name,ID,Email\nHope Okafor,770123,ho@school.example\n"))
    load_items(project, save("work.csv", "email,text\nho@school.example,They call me Hope. No. 770123\n"))
    assert project.items.get().model_work == {"text": "They call me [name]. No. [id]"}


def test_a_class_list_added_after_marking_holds_back_no_feedback(project, owner_client, save):
    item = make_item(project, "1", {"text": "I asked Ben Ito about uniforms."})
    open_desk(owner_client, project, "grade", item.pk).save(3, 3, feedback="A clear claim.")

    load_roster(project, save("class.csv", CLASS_LIST))

    item.refresh_from_db()
    assert item.model_work == {"text": "I asked [name] about uniforms."}
    assert feedback_for(project, [item]) == {item.pk: StudentFeedback("A clear claim.", held=False)}


@pytest.mark.parametrize("typed", ["émile", "ÉMILE", "zola"])
def test_the_items_page_finds_a_name_in_any_letter_case(project, owner_client, typed):
    make_item(project, "1", name="Émile Zola")
    assert "Émile Zola" in owner_client.get(reverse("intake:items", args=[project.pk]), {"q": typed}).text


def test_a_deleted_students_name_stays_out_of_a_classmates_work(project, save):
    load_items(project, save("p1.csv", "name,text\nZed Quill,His.\nAnn Roe,I asked Zed Quill and Cyrus.\n"))
    delete_item(project, project.items.get(name="Zed Quill"))

    load_items(project, save("p2.csv", "name,text\nBen Ito,Late.\n"))
    assert project.items.get(name="Ann Roe").model_work == {"text": "I asked [name] and Cyrus."}
    load_roster(project, save("class.csv", "Name,ID\nCyrus Park,7\n"))
    assert project.items.get(name="Ann Roe").model_work == {"text": "I asked [name] and [name]."}


def test_a_name_that_a_person_corrects_comes_back_in_classmates_work(project, save):
    load_items(project, save("p1.csv", "name,text\nMacbeth,His.\nAnn Roe,I pity Macbeth.\n"))
    assert project.items.get(name="Ann Roe").model_work == {"text": "I pity [name]."}
    fixes.set_names(project, project.items.get(name="Macbeth"), "Ben Ito", [], [])
    assert project.items.get(name="Ann Roe").model_work == {"text": "I pity Macbeth."}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("work.zip", zipped({"roeann_4821_1_essay.txt": "His."})),
        ("work.zip", zipped({"Ann Roe - Essay.txt": "His."})),
        ("work.zip", zipped({"Essay.txt": "His."})),
        ("work.csv", "id,name,text\n4821,Ann Roe,His.\n"),
        ("work.csv", "id,name,text\n9,Somebody Else,His.\n"),
    ],
    ids=["canvas", "named file", "unnamed file", "row", "unlisted row"],
)
def test_the_same_files_again_leave_work_with_the_student_it_was_given_to(project, save, name, content):
    load_roster(project, save("class.csv", CLASS_LIST))
    load_items(project, save(name, content))
    fixes.assign(project, project.items.get(), project.students.get(name="Ben Ito"))

    assert load_items(project, save(name, content)).summary == "1 already here."
    assert [(item.name, item.student.name) for item in project.items.all()] == [("Ben Ito", "Ben Ito")]


def test_her_own_file_beside_the_one_that_was_given_away_is_her_only_work(project, hand_in, save):
    load_roster(project, save("class.csv", CLASS_LIST))
    hand_in({"roeann_4821_1_essay.txt": "His."})
    fixes.assign(project, project.items.get(), project.students.get(name="Ben Ito"))

    hand_in({"roeann_4821_1_essay.txt": "His.", "roeann_4821_2_mine.txt": "Hers."})
    assert {item.name: (item.state, item.work["text"]) for item in project.items.all()} == {
        "Ann Roe": ("ready", "Hers."),
        "Ben Ito": ("ready", "His."),
    }
