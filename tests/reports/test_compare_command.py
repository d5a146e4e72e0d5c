import csv
import json
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command

from grader.projects.models import Mark, Project
from grader.reports.comparison.gate import Outcome, outcome_of
from grader.runs.overview import Overview
from tests.reports.scored import pair_rows

pytestmark = pytest.mark.django_db(transaction=True)

RUBRIC = """title = "Two systems"
kind = "pair"
[[criteria]]
name = "helpfulness"
min = -2
max = 2
step = 1
"""


class Folder:
    """Two result files, of which people prefer the new one."""

    def __init__(self, path):
        self.path, self.pairs = path, {row["id"]: row for row in pair_rows(60, lean=-1)}
        (path / "rubric.toml").write_text(RUBRIC)
        self.write("old", "answer_a")
        self.write("new", "answer_b")

    def write(self, name, side, suffix=""):
        rows = (
            {"user_input": row["question"], "response": row[side] + suffix} for row in self.pairs.values()
        )
        (self.path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def compare(self, *options, order=("old", "new")):
        files = [f"{name}.jsonl" for name in order]
        shared = ["--rubric", "rubric.toml", "--out", "verdict.json", "--judge", "none", "--no-encoder"]
        try:
            call_command("compare", *files, *shared, *options)
            code = 0
        except SystemExit as stop:
            code = stop.code
        except CommandError as error:
            code = error.returncode
        return code, json.loads((self.path / "verdict.json").read_text())

    def sheet(self, name):
        with (self.path / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def fill(self, name, change=lambda rows: rows, **dialect):
        rows, human = self.sheet(name), {row["question"]: row["human"] for row in self.pairs.values()}
        for row in rows:
            row["helpfulness"] = human[row["question"]] * (1 if "old" in row["answer_1"] else -1)
        with (self.path / "filled.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0], **dialect)
            writer.writeheader()
            writer.writerows(change(rows))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Folder(tmp_path)


@pytest.fixture
def drawn(folder):
    code, report = folder.compare("--draw-audit", "20")
    assert (code, report["verdict"], report["audit_sheet"]) == (3, None, "verdict-audit-20.csv")
    return folder


def test_one_filled_sheet_passes_the_better_system_and_fails_it_as_the_baseline(drawn):
    assert 3 < sum("old" in row["answer_1"] for row in drawn.sheet("verdict-audit-20.csv")) < 17
    drawn.fill("verdict-audit-20.csv", lambda rows: rows[::-1], delimiter=";")
    for _ in range(2):
        code, report = drawn.compare("--audit", "filled.csv", "--html", "report.html")
        assert (code, report["verdict"], report["audit_size"], report["failed"]) == (0, "b", 20, 0)
        assert (Project.objects.count(), Mark.objects.count()) == (1, 20)
    assert "B (new) is better" in (drawn.path / "report.html").read_text()

    code, swapped = drawn.compare("--audit", "filled.csv", "--junit", "junit.xml", order=("new", "old"))
    assert (code, swapped["verdict"]) == (1, "a")
    assert (swapped["estimate"], swapped["low"]) == (-report["estimate"], -report["high"])
    assert "A (new) is better" in ElementTree.parse("junit.xml").find(".//failure").get("message")


def test_a_sheet_with_a_gap_gives_no_verdict_and_drawing_again_keeps_its_labels(drawn):
    drawn.fill("verdict-audit-20.csv")
    assert drawn.compare("--audit", "filled.csv")[0] == 0
    drawn.fill("verdict-audit-20.csv", lambda rows: rows[:-1])
    code, report = drawn.compare("--audit", "filled.csv")
    assert (code, report["verdict"]) == (3, None)
    drawn.fill("verdict-audit-20.csv")
    (drawn.path / "filled.csv").replace("verdict-audit-20.csv")
    drawn.compare("--draw-audit", "20")
    assert all(row["helpfulness"] for row in drawn.sheet("verdict-audit-20.csv"))


def test_an_extended_sheet_carries_the_first_labels_and_works_on_another_machine(drawn):
    drawn.fill("verdict-audit-20.csv")
    assert drawn.compare("--audit", "filled.csv", "--draw-audit", "35")[0] == 3
    assert [bool(row["helpfulness"]) for row in drawn.sheet("verdict-audit-35.csv")] == [True] * 20 + [
        False
    ] * 15
    drawn.fill("verdict-audit-35.csv")
    Project.objects.all().delete()
    code, report = drawn.compare("--audit", "filled.csv")
    assert (code, report["audit"]["draws"], report["confidence"]) == (0, [20, 15], 0.995)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"helpfulness": "3"}, "Row 2, helpfulness"),
        ({"audit_check": "n20-0123456789ab"}, "not in their draw"),
        ({"helpfulness": "A better"}, "as a number, positive if answer 1"),
        ({"audit_check": ""}, "not as it was drawn"),
    ],
)
def test_a_wrong_sheet_is_an_error_and_stores_nothing(drawn, change, cause):
    drawn.fill("verdict-audit-20.csv", lambda rows: [rows[0] | change, *rows[1:]])
    code, report = drawn.compare("--audit", "filled.csv", "--junit", "junit.xml")
    assert (code, report["verdict"], Mark.objects.count()) == (2, None, 0)
    assert cause in ElementTree.parse("junit.xml").find(".//error").get("message")


def test_a_sheet_for_earlier_answers_is_refused(drawn):
    drawn.fill("verdict-audit-20.csv")
    drawn.write("new", "answer_b", suffix=" Reworded.")
    code, report = drawn.compare("--audit", "filled.csv")
    assert code == 2
    assert "was not drawn from these answers" in report["error"]


def test_a_file_that_cannot_be_written_is_an_error_and_never_a_regression(folder):
    assert folder.compare("--html", "rubric.toml/report.html")[0] == 2


@pytest.mark.parametrize(
    ("low", "high", "margin", "outcome"),
    [
        (-0.3, -0.1, 0, Outcome.PASS),
        (-0.1, 0.1, 0, Outcome.UNDECIDED),
        (-0.1, 0.1, 0.2, Outcome.PASS),
        (0.05, 0.15, 0.2, Outcome.PASS),
        (0.1, 0.3, 0.2, Outcome.UNDECIDED),
        (0.1, 0.3, 0, Outcome.REGRESSION),
    ],
)
def test_the_whole_interval_must_clear_the_margin(low, high, margin, outcome):
    assert outcome_of({"verdict": "any", "low": low, "high": high}, margin) == outcome


def test_questions_that_make_no_pair_are_named_beside_the_verdict_until_they_are_mended(folder, capsys):
    path = folder.path / "new.jsonl"
    rows = path.read_text().splitlines()
    path.write_text("\n".join([*rows[3:], json.dumps(json.loads(rows[-1]) | {"response": "Another."})]))
    _, report = folder.compare("--html", "report.html")
    assert (report["pairs"], report["left_out"]) == (56, {"only_a": 3, "only_b": 0, "ambiguous": 1})
    said = "3 questions only in the file of A (old); 1 question whose rows repeat or disagree."
    assert said in capsys.readouterr().out
    assert said in (folder.path / "report.html").read_text()

    folder.write("new", "answer_b")
    assert not any(folder.compare()[1]["left_out"].values())
    assert "Left out" not in capsys.readouterr().out


def test_a_pair_with_one_empty_answer_says_that_a_system_gave_none(folder):
    pair = next(iter(folder.pairs.values()))
    pair["answer_b"] = ""
    folder.write("new", "answer_b")
    assert folder.compare()[1]["failures"]["b_empty"] == 1
    (listed,) = Overview(Project.objects.get()).failures
    assert (listed.question, listed.flag_names) == (pair["question"], ["empty"])
    assert "gave no answer" in listed.error


def test_a_draw_to_a_spreadsheet_named_by_out_is_the_sheet(drawn):
    assert drawn.compare("--draw-audit", "20", "--out", "sheet.csv")[0] == 3
    assert drawn.sheet("sheet.csv") == drawn.sheet("verdict-audit-20.csv")
