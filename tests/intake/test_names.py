import pytest

from grader.intake.names.removing import ClassNames
from tests.support import documents as build

CLASS = ["Jane Doe", "Will Park", "José O'Neil", "Juliet Adeyemi", "Priya Raman", "王小明"]


@pytest.mark.parametrize(
    ("author", "text", "seen"),
    [
        ("Jane Doe", "JANE DOE, Doe, Jane; jane doe's and Jane M. Doe", "[name]; [name]'s and [name]"),
        ("Jane Doe", "Janet does not. jane does.", "Janet does not. [name] does."),
        ("Jane Doe", "Write to j.doe@school.org or 20448821.", "Write to [email] or [id]."),
        ("Jane Doe", "Priya and Will Park will park. Will you?", "[name] and [name] will park. Will you?"),
        ("Jane Doe", "Juliet dies, says Juliet Adeyemi.", "Juliet dies, says [name]."),
        ("Will Park", "Will it? I, Will, say that it will.", "Will it? I, [name], say that it will."),
        ("José O'Neil", "Jose O’Neil agrees.", "[name] agrees."),
        ("王小明", "我是王小明。", "我是[name]。"),
        ("", "Name: Ali Khan\nAli agrees.", "Name: [name]\n[name] agrees."),
        ("", "Ali Khan\nMs. Vance\nEnglish 10\nI agree.", "[name]\nMs. [name]\nEnglish 10\nI agree."),
        (
            "",
            "Hi, my name is Ali. We agree.\nSincerely,\nBo Nix",
            "Hi, my name is [name]. We agree.\nSincerely,\n[name]",
        ),
        ("", "Summer Projects\nMartin Luther King said so.", "Summer Projects\nMartin Luther King said so."),
    ],
)
def test_names_go_and_ordinary_words_stay(author, text, seen):
    names = ClassNames(CLASS, task_text="Is Juliet to blame?")
    assert names.remove({"text": text}, [author], {"id": "20448821"}) == {"text": seen}


def test_a_first_name_alone_is_found_from_canvass_squashed_name(project, hand_in):
    hand_in({"theodorejanemarie_1_11_a.txt": "The end, as Jane sees it."})
    assert project.items.get().model_work == {"text": "The end, as [name] sees it."}


def test_a_page_header_is_not_sent_and_its_name_is_removed_from_the_body(project, hand_in):
    hand_in({"1.docx": build.docx("The Okafor family moved.", header="Okafor 1")})
    assert project.items.get().model_work == {"text": "The [name] family moved."}


def test_a_late_students_name_is_removed_from_work_that_came_before(project, hand_in):
    hand_in({"Jane Doe.txt": "I asked Priya."})
    hand_in({"Priya Raman.txt": "I answered."})
    assert project.items.get(name="Jane Doe").model_work == {"text": "I asked [name]."}
