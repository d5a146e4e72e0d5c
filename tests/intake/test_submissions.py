import pytest

from grader.intake import fixes
from grader.intake.errors import IntakeError
from grader.intake.loading import load_items
from grader.intake.roster import load_roster
from grader.projects.marks import teaching_marks
from grader.projects.models import Mark
from tests.support import documents as build
from tests.support.factories import make_mark

LONG = "Uniforms save time in the morning and money over the year. " * 5
GRADEBOOK = """\
Student,ID,SIS Login ID,Section,Essay 0 (11)
    Points Possible,,,,10
"Doe, Jane",4821,jdoe,P1,9
"Okafor, Tom",4822,tokafor,P2,8
"Roe, Ann",4823,aroe,P2,7
"Student, Test",9,abc,P1,
"""


def by_key(project):
    return {item.key: item for item in project.items.select_related("handin")}


def test_a_canvas_zip_gives_each_student_one_item_in_the_right_state(project, hand_in):
    report = hand_in(
        {
            "doejane_LATE_4821_99310_My_essay_2026_3.docx": build.docx(f"Jane Doe\n\n{LONG}"),
            "okafortom_4822_text.html": build.canvas_text_entry("Tom Okafor", "Typed in the box."),
            "roeann_4823_99311_draft.txt": "A draft.",
            "roeann_4823_99312_final.txt": "The final, longer version.",
            "libo_4824_99313_scan.pdf": build.pdf(scanned_pages=1),
            "nixal_4825_99314_broken.docx": b"not a zip",
            "fayeve_4826_link.html": "<meta http-equiv=refresh>",
            "kimmin_4827_99315_blank.txt": " ",
            "group_1_4828_99316_ours.txt": "Ours.",
            "group_1_4828_99317_ours.md": "Ours.",
            "LATE_anon_x7Kq2_99318_essay.txt": "Unsigned.",
            "__MACOSX/._doejane": b"\0",
        }
    )
    items = by_key(project)
    assert {key: (item.state, item.handin.case) for key, item in items.items()} == {
        **dict.fromkeys(["4821", "4822", "4828", "anon_x7Kq2"], ("ready", "")),
        **dict.fromkeys(["4825", "4826"], ("held", "unreadable")),
        "4823": ("held", "several"),
        "4824": ("held", "scan"),
        "4827": ("held", "empty"),
    }
    jane, tom, anonymous = items["4821"], items["4822"], items["anon_x7Kq2"]
    assert (jane.name, jane.late, jane.identity) == ("Jane Doe", True, {"platform": "canvas", "id": "4821"})
    assert jane.model_work["text"].startswith("[name]\n\nUniforms")
    assert (tom.name, tom.late, tom.work) == ("Tom Okafor", False, {"text": "Typed in the box."})
    assert (anonymous.identity, anonymous.late) == ({"platform": "canvas"}, True)
    assert (report.added, report.held) == (9, 5)


@pytest.mark.parametrize(
    "path",
    [
        "Zoë Müller_31_assignsubmission_file/essay.txt",
        "Zoë Müller_31_assignsubmission_file_/essay.txt",
        "Zoë Müller_31_assignsubmission_file_my_essay.txt",
        "Course/Zoë Müller_31_assignsubmission_onlinetext/onlinetext.html",
    ],
)
def test_moodle_names_are_read_in_each_layout(project, hand_in, path):
    hand_in({path: "Zoe Muller wrote this."})
    item = project.items.get()
    assert (item.name, item.identity) == ("Zoë Müller", {"platform": "moodle", "id": "31"})
    assert item.model_work == {"text": "[name] wrote this."}


def test_blackboard_receipts_name_the_student_and_the_latest_attempt_counts(project, hand_in):
    first, second = (f"Essay_1_j_doe_attempt_2026-03-0{day}-09-15-00" for day in (1, 2))
    receipt = build.blackboard_receipt("Jane Doe", "j_doe")
    typed = build.blackboard_receipt("Tom Okafor", "tok", "<p>Typed words.</p>")
    files = {f"{first}.txt": receipt, f"{second}.txt": receipt, f"{first}_a.txt": "The longer first try."}
    hand_in(files | {f"{second}_a.txt": "Second.", "Essay_1_tok_attempt_2026-03-01-10-00-00.txt": typed})
    assert {
        key: (i.name, i.identity["login"], i.work["text"], i.state) for key, i in by_key(project).items()
    } == {
        "j_doe": ("Jane Doe", "j_doe", "Second.", "ready"),
        "tok": ("Tom Okafor", "tok", "Typed words.", "ready"),
    }


def test_a_folder_of_loose_files_takes_names_but_not_subjects_from_them(project, save, tmp_path):
    save("class/Jane Doe - Essay final.txt", "Jane agrees.")
    save("class/Tom Okafor/essay.txt", "Tom agrees.")
    save("class/School Uniforms.txt", "Uniforms help. My school has uniforms.")
    save("class/ann_2026_3_essay.txt", "One.")
    save("class/bo_2026_3_essay.txt", "Two.")
    save("class/.DS_Store", b"\0")
    load_items(project, tmp_path / "class")
    assert {key: (item.name, item.model_work["text"]) for key, item in by_key(project).items()} == {
        "Jane Doe - Essay final": ("Jane Doe", "[name] agrees."),
        "Tom Okafor/essay": ("Tom Okafor", "[name] agrees."),
        "School Uniforms": ("", "Uniforms help. My school has uniforms."),
        "ann_2026_3_essay": ("Ann", "One."),
        "bo_2026_3_essay": ("Bo", "Two."),
    }


def test_two_students_files_called_essay_do_not_replace_each_other(project, hand_in):
    for text in ("Mine.", "Theirs.", "Mine."):
        hand_in({"Essay.txt": text})
    assert [item.work["text"] for item in project.items.order_by("pk")] == ["Mine.", "Theirs."]


def test_the_same_text_twice_is_pointed_out_until_someone_keeps_both(project, hand_in):
    hand_in({"doejane_1_11_a.txt": f"Jane Doe\n{LONG}", "okafortom_2_12_a.txt": f"Tom Okafor\n{LONG}"})
    first, second = by_key(project)["1"], by_key(project)["2"]
    assert (second.handin.case, second.handin.twin, second.state) == ("duplicate", first, "ready")
    fixes.keep_as_is(second)
    hand_in({"roeann_3_13_a.txt": "Another."})
    assert by_key(project)["2"].handin.case == ""


def test_a_later_zip_adds_late_work_and_leaves_grades_and_choices_alone(project, owner, hand_in):
    first = {"a_1_11_a.txt": "Graded.", "b_2_12_a.txt": "Ungraded.", "c_3_13_a.txt": "Good."}
    first |= {"d_4_14_a.txt": "Chosen.", "d_4_15_b.txt": "Not chosen at all."}
    hand_in(first)
    items = by_key(project)
    grade = make_mark(items["1"], {"Ideas": 3, "Style": 3}, owner, Mark.Chosen.PICKED)
    fixes.use_versions(project, items["4"], [items["4"].versions.get(label="a.txt").pk])
    later = {"a_1_21_a.txt": "Rewritten.", "b_2_22_a.txt": "Better.", "c_3_23_a.pdf": b"damaged"}
    later |= {"e_LATE_5_25_a.txt": "Late.", "d_4_14_a.txt": "Chosen.", "d_4_15_b.txt": "Not chosen at all."}
    report = hand_in(later)
    items = by_key(project)
    assert [items[key].work["text"] for key in "12345"] == ["Graded.", "Better.", "Good.", "Chosen.", "Late."]
    assert (report.added, report.replaced, report.waiting) == (1, {"1", "2", "3"}, {"1", "3"})
    assert hand_in(later).summary == "5 already here."
    fixes.use_versions(project, items["1"], [items["1"].versions.latest("pk").pk])
    graded = by_key(project)["1"]
    assert (graded.work["text"], graded.grade, graded.grade_total) == ("Rewritten.", grade, 6)
    assert not teaching_marks(project).exists()


def test_a_gradebook_names_the_students_shows_who_is_missing_and_keeps_marks_teaching(project, hand_in, save):
    hand_in({"doejane_4821_1_a.txt": "I asked Okafor and Ann Roe.", "Tom Okafor.txt": "Loose."})
    make_mark(by_key(project)["4821"], {"Ideas": 3})
    for _ in range(2):
        said = load_roster(project, save("gradebook.csv", GRADEBOOK))
    jane, tom = by_key(project)["4821"], by_key(project)["Tom Okafor"]
    assert said == "3 students on the class list; 1 without work."
    assert (jane.name, jane.extra, jane.model_work) == (
        "Jane Doe",
        {"Section": "P1"},
        {"text": "I asked [name] and [name]."},
    )
    assert tom.identity == {"platform": "canvas", "id": "4822", "login": "tokafor"}
    assert (project.students.get(item=None).name, teaching_marks(project).count()) == ("Ann Roe", 1)


def test_namesakes_on_the_class_list_are_never_guessed_between(project, hand_in, save):
    load_roster(project, save("list.csv", "Name,ID,Section,SIS Login ID\nSam Lee,1,A,s1\nSam Lee,2,B,s2\n"))
    hand_in({"Sam Lee.txt": "Whose?"})
    item = project.items.get()
    assert (item.identity, project.students.filter(item=None).count()) == ({}, 2)
    fixes.assign(project, item, project.students.get(identity__id="2"))
    assert project.items.get().identity["id"] == "2"


def test_a_listed_students_loose_files_never_silently_replace_each_other(project, hand_in, save):
    load_roster(project, save("gradebook.csv", GRADEBOOK))
    hand_in(
        {"Jane Doe - essay.txt": "Hers.", "Jane Doe - notes.txt": "Notes.", "roeann_4823_1_a.txt": "First."}
    )
    hand_in({"Ann Roe.txt": "By email."})
    assert {item.name: (item.handin.case, item.versions.count()) for item in project.items.all()} == {
        "Jane Doe": ("several", 2),
        "Ann Roe": ("replaced", 2),
    }
    assert by_key(project)["4823"].work == {"text": "First."}


def test_a_gradebook_dropped_among_the_work_is_taken_as_the_class_list(project, send):
    assert "3 students on the class list" in send("gradebook.csv", GRADEBOOK).text


def test_an_opted_out_student_stays_out_whenever_their_work_comes(project, hand_in, save):
    load_roster(project, save("gradebook.csv", GRADEBOOK))
    project.students.filter(name="Ann Roe").update(left_out=True)
    hand_in({"roeann_4823_1_a.txt": "First.", "doejane_4821_2_a.txt": "Hers."})
    fixes.set_left_out(project, by_key(project)["4821"], True)
    hand_in({"roeann_4823_3_a.txt": "Second.", "doejane_4821_4_a.txt": "Hers again."})
    assert [item.state for item in project.items.all()] == ["excluded", "excluded"]


def test_one_damaged_entry_costs_only_itself_but_a_cut_zip_is_refused(project, save):
    data = build.zipped({"a.txt": LONG, "b.txt": "Fine."})
    load_items(project, save("damaged.zip", data[:45] + b"\xff" * 8 + data[53:]))
    assert {key[0]: item.state for key, item in by_key(project).items()} == {"a": "held", "b": "ready"}
    with pytest.raises(IntakeError, match="not a whole zip"):
        load_items(project, save("cut.zip", data[:100]))
