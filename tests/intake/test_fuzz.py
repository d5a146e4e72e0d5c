"""Whatever comes in, the answer is a result or a message, and never a crash or another student's id."""

import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake.documents import extract
from grader.intake.errors import IntakeError
from grader.intake.loading import load_items
from grader.intake.names.removing import ClassNames
from grader.intake.platforms import origins
from grader.intake.rubrics import parse_rubrics
from predictions.rubric import Rubric
from tests.intake.test_comparisons import TOOLS, each
from tests.intake.test_rubrics import CANVAS
from tests.support import documents as build

NAME_PIECES = [
    "_",
    "/",
    ".",
    "LATE",
    "anon",
    "doe",
    "Zoë",
    "12",
    "0",
    "٣",
    "text.html",
    ".txt",
    " ",
    "\n",
    "..",
]
NAME_PIECES += ["_assignsubmission_file", "_attempt_2026-03-02-09-15-00", "_4821_99310_"]
RUBRIC_PIECES = ["\t"] * 8 + ["\n"] * 4 + ["|", ",", '"', "(", ")", "-", "–", "%", " ", ":", "x", "\r", "\0"]
RUBRIC_PIECES += ["1", "2", "0", "4,5", "999999", " pts", "Ideas", "Poor", "Excellent", "Weight", "Total"]
RUBRIC_PIECES += ["Criteria", "Description", "Criteria Name,Rating Points", "[[criteria]]", "\t(1)\t(2)\n"]
GRID = "Criteria\tWeak (1)\tFair (2-3)\tStrong (4)\tWeight\nIdeas\ta\tb\tc\t30%\nStyle (x2)\td\te\tf\t2\n"
names = st.text(st.characters(categories=["Lu", "Ll"], max_codepoint=0x17E), min_size=4, max_size=12)


def damaged(text, pieces, chance):
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(pieces) + text[at + chance.choice([0, 0, 1, 5, 30]) :]
    return text


def test_any_file_names_give_each_file_an_owner_and_a_key_that_fits():
    chance = random.Random(1)
    for _ in range(2000):
        paths = ["x" + "".join(chance.choices(NAME_PIECES, k=chance.randint(0, 60))) for _ in range(3)]
        found = origins(paths)
        assert len(found) == 3 and all(origin.owner and 0 < len(origin.key) <= 200 for origin in found), paths


def test_a_zip_of_strangely_named_files_is_imported_whole(project, hand_in):
    chance = random.Random(2)
    files = {"x" + "".join(chance.choices(NAME_PIECES, k=9)) + f"x{n}.txt": f"Essay {n}." for n in range(60)}
    visible = [text for name, text in files.items() if "/." not in name]
    hand_in(files)
    stored = {version.text for item in project.items.all() for version in item.versions.all()}
    assert stored >= set(visible)


@settings(max_examples=200)
@given(names, st.integers(1000, 9999), st.booleans(), st.text("ab _-.é123", min_size=1, max_size=20))
def test_a_canvas_id_is_read_back_whatever_the_student_called_the_file(name, user_id, late, stem):
    path = build.canvas_name(f"Jo {name}", user_id, f"{stem}.docx", late, attachment_id=7654321)
    origin = origins([path, "roeann_1001_7654322_a.txt"])[0]
    assert (origin.identity["id"], origin.late, origin.file_name) == (str(user_id), late, f"{stem}.docx")


@settings(max_examples=200)
@given(names, names, st.sampled_from(["{}", "By {}.", "({})", "so {}'s idea", "a\n{}\nb", "{}, I said"]))
def test_a_students_whole_name_never_reaches_a_model(first, last, sentence):
    name = f"X{first} X{last}"
    assert name not in ClassNames([]).remove({"text": sentence.format(name)}, [name], {})["text"]


def test_any_pasted_text_gives_a_valid_rubric_or_a_message():
    chance, read = random.Random(3), 0
    for number in range(4000):
        noise = "".join(chance.choices(RUBRIC_PIECES, k=chance.randint(0, 40)))
        text = [noise, damaged(GRID, RUBRIC_PIECES, chance), damaged(CANVAS, RUBRIC_PIECES, chance)][
            number % 3
        ]
        with suppress(IntakeError):
            for rubric in parse_rubrics(text):
                assert Rubric.from_dict(rubric.to_dict()) == rubric
                read += 1
    assert read > 300


@pytest.mark.parametrize("make", [build.pdf, build.odt, build.docx])
def test_a_damaged_document_is_read_or_held(make):
    chance, whole = random.Random(4), make("Uniforms save time.")
    for _ in range(40):
        data = damaged(whole, [b"\0", b"\xff\xff\xff\xff", b"<", b""], chance)
        found = extract(f"a.{make.__name__}", lambda data=data: data)
        assert found.text or (found.fault and found.note)


def test_a_damaged_result_file_is_imported_or_leaves_nothing(project, save):
    chance, outcomes = random.Random(5), set()
    pieces = ['"', ",", "\n", "{", "[]", "null", "1e999", "\\ud800", "\\u0000", "\0", '"x": {},', "9" * 30]
    files = {
        name: write(each("old", 0.5, shape)) for name, (shape, write) in TOOLS.items() if write is not list
    }
    for name, text in list(files.items()) * 40:
        before = project.items.count()
        try:
            outcomes.add(bool(load_items(project, save(name, damaged(text, pieces, chance))).keys))
        except IntakeError:
            outcomes.add(False)
            assert project.items.count() == before
    assert outcomes == {True, False}
