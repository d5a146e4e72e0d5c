import csv
import json

import openpyxl
import pytest

from grader.exports import results
from grader.exports.errors import ExportError
from grader.exports.results import write_results
from grader.projects.models import Item
from grader.projects.rubrics import change_rubric
from tests.support.factories import PAIR_RUBRIC, make_item, make_mark, make_project
from tests.support.runs import shown


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_items_without_a_score_appear_with_the_reason_and_their_marks(project, tmp_path):
    make_mark(make_item(project, "new"), {"Ideas": 3, "Style": 2})
    make_item(project, "scan", state=Item.State.HELD, held_reason="No text found.")
    make_item(project, "opted-out", state=Item.State.EXCLUDED)

    assert write_results(project, tmp_path / "out.csv") == 2

    rows = read_csv(tmp_path / "out.csv")
    assert [(row["id"], row["score"], row["error"]) for row in rows] == [
        ("new", "", "Not scored yet."),
        ("scan", "", "No text found."),
        ("opted-out", "", "Left out of grading."),
    ]
    assert (rows[0]["mark"], rows[0]["Ideas.mark"], rows[1]["mark"]) == ("5.0", "3.0", "")


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1+1", "{=1+1}"])
def test_a_cell_that_looks_like_a_formula_stays_text(project, tmp_path, text):
    make_item(project, text, extra={text: text, "change": "-1.5"})

    write_results(project, tmp_path / "out.csv")
    write_results(project, tmp_path / "out.XLSX")

    guarded = text if text.startswith("{") else f"'{text}"
    (row,) = read_csv(tmp_path / "out.csv")
    assert (row["id"], row[guarded], row["change"]) == (guarded, guarded, "-1.5")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "out.XLSX").active for cell in row]
    assert [cell.data_type for cell in cells if cell.value == text] == ["s"] * 3


def test_kept_columns_follow_and_never_take_a_result_column(project, tmp_path):
    make_item(project, "a", extra={"score": "old", "tags": ["x", "é"]})
    make_item(project, "b", extra={"section": 4})

    write_results(project, tmp_path / "out.csv")

    first, second = read_csv(tmp_path / "out.csv")
    assert (first["score"], first["score (kept)"], json.loads(first["tags"])) == ("", "old", ["x", "é"])
    assert (first["section"], second["section"]) == ("", "4")


def test_a_comparison_states_its_sign(owner, tmp_path):
    project = make_project(owner, PAIR_RUBRIC, name_a="v1")
    make_item(project, "q", {"answer_a": "Yes.", "answer_b": "No."})

    write_results(project, tmp_path / "out.csv")

    assert read_csv(tmp_path / "out.csv")[0]["sign"] == "Positive means that v1 (answer_a) is better."


def test_a_failed_export_leaves_the_old_file(project, tmp_path, monkeypatch):
    make_item(project, "a")
    path = tmp_path / "out.csv"
    path.write_text("last week")
    monkeypatch.setattr(results, "_cells", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        write_results(project, path)

    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "last week"


@pytest.mark.parametrize("name", ["out.txt", "missing/out.csv"])
def test_an_unusable_file_name_is_refused(project, tmp_path, name):
    with pytest.raises(ExportError):
        write_results(project, tmp_path / name)


def test_each_line_holds_the_distributions_behind_the_score_that_the_pages_show(graded, tmp_path):
    make_item(graded, "scan", state=Item.State.HELD, held_reason="No text found.")

    assert write_results(graded, tmp_path / "out.jsonl") == 1
    write_results(graded, tmp_path / "out.csv")

    *records, scan = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    on_the_pages, fields = shown(graded), {"score", "level", "mean", "values", "probs", "mark"}
    for record, row in zip(records, read_csv(tmp_path / "out.csv"), strict=False):
        assert set(record) == fields | {"id", "flags", "priority", "criteria"}
        assert record["score"] == on_the_pages[record["id"]].score == float(row["score"])
        for scale in (record, *record["criteria"].values()):
            assert fields <= set(scale)
            assert scale["values"] == sorted(scale["values"])
            assert sum(scale["probs"]) == pytest.approx(1, abs=1e-3)
    assert [record["mark"] is None for record in records] == [False] * 8 + [True] * 8
    assert (scan["score"], scan["error"]) == (None, "No text found.")


def test_scores_under_an_earlier_rubric_are_not_exported(graded, tmp_path):
    change_rubric(graded, graded.rubric.model_validate({**graded.rubric_data, "task": "Another task."}))

    assert write_results(graded, tmp_path / "out.jsonl") == 16


@pytest.mark.parametrize("file_format", ["jsonl", "csv"])
def test_the_page_streams_the_same_file(graded, client_for, viewer, tmp_path, file_format):
    write_results(graded, tmp_path / f"out.{file_format}")

    response = client_for(viewer).get(f"/projects/{graded.pk}/export/results.{file_format}")

    assert response.getvalue() == (tmp_path / f"out.{file_format}").read_bytes()
