import pytest

from grader.intake.errors import IntakeError
from grader.intake.loading import add_items, load_items, load_marks
from grader.projects.marks import teaching_marks
from grader.projects.models import Item, Mark
from predictions.rubric import Rubric
from tests.support.documents import canvas_zip
from tests.support.factories import make_mark, make_project

CLASS = """\
ID,Essay,ideas,STYLE,judge.Ideas.2,judge.Ideas.1,Section
1,First essay,3,Advanced,2.4,,A
2,Second essay,n/a,,,,B
3,,"2,0",,1,4,B
"""


def grades(project):
    return {item.key: item.grade.scores for item in project.items.exclude(grade=None)}


def test_a_table_gives_items_marks_judge_scores_and_other_columns(project, save):
    report = load_items(project, save("class.csv", CLASS))
    first, second, third = project.items.order_by("pk")
    assert (first.work, first.extra, first.grade_total) == ({"text": "First essay"}, {"Section": "A"}, 7)
    assert (first.recorded, second.recorded) == ({"Ideas": [None, 2.4]}, {})
    assert (third.work, third.state, third.grade.scores) == ({"text": ""}, "ready", {"Ideas": 2})
    assert (first.grade.chosen, first.grade.blind) == ("imported", True)
    assert report.marked == {"1": {"Ideas", "Style"}, "3": {"Ideas"}}
    assert report.lines() == ["3 items added, 2 marks imported.", "1 item with nothing to score: “3”."]


def test_loading_again_adds_only_what_changed(project, save):
    load_items(project, save("class.csv", CLASS))
    project.refresh_from_db()
    revision = project.revision
    assert load_items(project, save("class.csv", CLASS)).summary == "3 already here."
    project.refresh_from_db()
    assert project.revision == revision
    report = load_items(project, save("class.csv", CLASS.replace("3,Adv", "2,Adv") + "4,Late,,,,,A\n"))
    assert (report.added, report.marks, project.marks.count()) == (1, 1, 3)
    assert grades(project)["1"] == {"Ideas": 2, "Style": 4}


def test_bad_rows_are_all_named_and_nothing_is_imported(project, save):
    good = "".join(f"g{number},Fine,1\n" for number in range(600))
    bad = "a,Text,9\nb,Text,2.5\nc,Text,Superb\ng0,Again,\n,No id,\nd,Text,inf\n"
    with pytest.raises(IntakeError) as refusal:
        load_items(project, save("class.csv", f"id,text,Ideas\n{good}{bad}"))
    levels = "is not a number or a level (Beginning, Developing, Proficient, Advanced)."
    assert refusal.value.problems == [
        "Row 602: in column “Ideas”, “9” is outside 1 to 4.",
        "Row 603: in column “Ideas”, the rubric has no score of 2.5. The nearest is 2.",
        f"Row 604: in column “Ideas”, “Superb” {levels}",
        "Row 605: the id “g0” is already used in row 2.",
        "Row 606: the id is empty.",
        f"Row 607: in column “Ideas”, “inf” {levels}",
    ]
    assert not project.items.exists()


def test_a_table_without_the_work_lists_its_columns(project, save):
    with pytest.raises(IntakeError, match=r"no “text” column .* “id”, “body”"):
        load_items(project, save("t.csv", "id,body\n1,Words\n"))
    load_items(project, save("t.csv", "id,body\n1,Words\n"), roles={"Body": "text"})
    assert project.items.get().work == {"text": "Words"}


def test_letter_grades_and_continuous_marks_are_read_exactly(owner, save):
    letters = [{"name": name, "points": points} for points, name in enumerate(["None", "B-", "B", "B+"])]
    criteria = [
        {"name": "Text", "min": 0, "max": 3, "levels": letters},
        {"name": "Flow", "min": 0, "max": 10},
    ]
    project = make_project(owner, Rubric.from_dict({"title": "T", "criteria": criteria}))
    load_items(project, save("t.csv", "id;essay;Text;Flow\n1;a;b-;2,6667\n2;b;B;7/10\n3;c;None;0\n"))
    found = {key: (scores["Text"], scores["Flow"]) for key, scores in grades(project).items()}
    assert found == {"1": (1, 2.6667), "2": (2, 7), "3": (0, 0)}


@pytest.mark.parametrize(
    "table",
    [
        "id,text,mark.Ideas.Bo,mark.Ideas.Ann\n1,Words,4,2\n",
        "id,text,rater,Ideas\n1,Words,Ann,2\n1,Words,Bo,4\n",
    ],
)
def test_several_raters_each_keep_a_mark_and_the_first_is_the_grade(project, save, table):
    for _ in range(2):
        load_items(project, save("t.csv", table))
    assert {mark.rater: mark.scores["Ideas"] for mark in teaching_marks(project)} == {"Ann": 2, "Bo": 4}
    assert (grades(project), project.marks.count()) == ({"1": {"Ideas": 2}}, 2)


def test_a_file_never_overwrites_a_grade_given_in_the_app(project, owner, save):
    load_items(project, save("t.csv", "id,text,Ideas\n1,Words,\n"), owner)
    hers = make_mark(project.items.get(), {"Ideas": 4, "Style": 4}, owner, Mark.Chosen.PICKED)
    for _ in range(2):
        report = load_items(project, save("t.csv", "id,text,Ideas\n1,Words,1\n"), owner)
    assert (project.items.get().grade, report.marks) == (hers, 0)
    assert teaching_marks(project).count() == 2


def test_new_text_replaces_ungraded_work_and_waits_beside_graded_work(project, owner, save):
    load_items(project, save("t.csv", "id,text\n1,Old\n2,Old too\n"))
    make_mark(project.items.get(key="1"), {"Ideas": 4, "Style": 4}, owner, Mark.Chosen.PICKED)
    report = load_items(project, save("t.csv", "id,text\n1,New\n2,New too\n"))
    assert [item.work["text"] for item in project.items.order_by("key")] == ["Old", "New too"]
    assert (report.replaced, report.waiting) == ({"1", "2"}, {"1"})
    assert project.items.get(key="1").handin.case == "replaced"


def test_rows_without_ids_do_not_overwrite_an_earlier_file(project, save):
    load_items(project, save("a.csv", "text\nSame\nSame\nOther\n"))
    load_items(project, save("b.csv", "text\nThird\nOther\n"))
    assert [item.work["text"] for item in project.items.order_by("pk")] == ["Same", "Same", "Other", "Third"]


def test_a_criterion_named_like_a_text_column_does_not_take_it(owner, save):
    rubric = Rubric.from_dict({"title": "T", "criteria": [{"name": "Context", "min": 0, "max": 1}]})
    project, passage = make_project(owner, rubric), "A retrieved passage, long enough to be no level’s name."
    load_items(project, save("t.jsonl", [{"id": 1, "text": "Words", "context": passage}]))
    assert project.items.get().work == {"text": "Words", "context": passage}


def test_a_totals_row_is_left_out_and_said_to_be(project, save):
    report = load_items(project, save("t.csv", "id,text,Ideas,Style\n1,Words,3,3\n2,Total,4,3\nTotal,,7,6\n"))
    assert (report.keys, report.notes) == ({"1", "2"}, ["Left out as totals: row 4."])


def test_a_name_column_keeps_the_name_from_models(project):
    add_items(project, [{"id": 1, "student": "Doe, Jane", "text": "Jane Doe thinks so.\0", "tags": ["a"]}])
    item = Item.objects.get()
    assert (item.name, item.model_work, item.extra) == (
        "Jane Doe",
        {"text": "[name] thinks so."},
        {"tags": ["a"]},
    )


@pytest.mark.parametrize(
    "table",
    [
        "id,Ideas,Style\n4821,3,Advanced\n77,,\n",
        'Name,Ideas,Style\n"Doe, Jane",3,4\n',
        "Student Id,Ideas - Rating,Ideas - Points,Style - Rating\n4821,Proficient,3,Advanced\n",
    ],
)
def test_a_table_of_marks_finds_its_items_by_id_or_name(project, save, table):
    load_items(project, save("c.zip", canvas_zip([("Jane Doe", 4821, "One."), ("Tom Ray", 4822, "Two.")])))
    assert load_marks(project, save("marks.csv", table)).marks == 1
    assert grades(project) == {"4821": {"Ideas": 3, "Style": 4}}


def test_a_mark_for_no_one_or_for_either_of_two_imports_nothing(project, save):
    load_items(project, save("t.csv", "id,name,text\n1,Sam Lee,A\n2,Sam Lee,B\n3,Ann Roe,C\n"))
    with pytest.raises(IntakeError) as refusal:
        load_marks(project, save("m.csv", "name,Ideas\nAnn Roe,1\nSam Lee,2\nBo Nix,3\nAnn Roe,4\n"))
    assert [problem[:34] for problem in refusal.value.problems] == [
        "Row 3: “Sam Lee” fits several item",
        "Row 4: no item is “Bo Nix”.",
        "Row 5: “Ann Roe” is already marked",
    ]
    assert not project.marks.exists()
