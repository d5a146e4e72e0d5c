import pytest

from predictions.kinds import KINDS, Kind
from predictions.rubric import Rubric
from tests.support.desk import judge, open_desk, url
from tests.support.factories import FIRST_ERROR_RUBRIC, PAIR_RUBRIC, make_item, make_mark, make_project
from tests.support.model_calls import judgement

STEPS = [r"We know \(2x = 6\). ", r"So \(x = 4\), by halving. ", r"Then \(x^2 = 16\)."]


def value_of(sheet, label):
    return sheet.page.xpath("//label[contains(., $label)]/input/@value", label=label)[0]


def test_sides_are_shuffled_and_each_label_is_stored_for_the_right_system(owner, owner_client):
    project = make_project(owner, PAIR_RUBRIC, name_a="v1-baseline", name_b="v2-rerank")
    for number in range(40):
        make_item(project, f"q{number}", {"question": "Why?", "answer_a": "Poor.", "answer_b": "Good."})
    sides = set()
    while (sheet := open_desk(owner_client, project, "mark")).item:
        assert "v1-baseline" not in sheet.text
        side = sheet.page.xpath("//section[div='Good.']/h3/text()")[0]
        sides.add(side)
        sheet.save(value_of(sheet, f"{side} much better"), both_bad="on")
    assert sides == {"Left", "Right"}
    assert set(project.items.values_list("grade_total", "grade__both_bad")) == {(-2, True)}


def test_an_imported_score_between_two_choices_survives_being_opened(owner, owner_client):
    rubric = Rubric.from_dict(
        {"title": "t", "kind": "pair", "criteria": [{"name": "p", "min": -2, "max": 2}]}
    )
    project = make_project(owner, rubric)
    item = make_item(project, "q", {"answer_a": "One.", "answer_b": "Other."})
    make_mark(item, {"p": 0.67})
    open_desk(owner_client, project, "grade", item.pk).save()
    assert list(item.marks.values_list("scores", flat=True)) == [{"p": 0.67}]


def test_a_step_scores_the_share_before_its_middle_and_no_error_scores_the_top(owner, owner_client):
    project = make_project(owner, FIRST_ERROR_RUBRIC)
    make_item(project, "s", {"text": "".join(STEPS)})
    sheet = open_desk(owner_client, project, "mark")
    middle = (len(STEPS[0]) + len(STEPS[1]) / 2) / len("".join(STEPS))
    assert float(value_of(sheet, "by halving")) == pytest.approx(10 * middle, abs=1e-3)
    assert float(value_of(sheet, "No error")) == 10
    assert len(sheet.page.xpath("//math")) == 3


def test_the_quoted_step_is_highlighted_suggested_and_shaded_most(owner, owner_client):
    project = make_project(owner, FIRST_ERROR_RUBRIC)
    item = make_item(project, "s", {"text": "".join(STEPS)})
    judge(project, lambda call: judgement(call, score=5, quote="x = 4"))
    sheet = open_desk(owner_client, project, "grade", item.pk)
    assert sheet.scores == [float(value_of(sheet, "by halving"))]
    assert [mark.text_content() for mark in sheet.page.xpath("//mark[math]")] == ["x=4"]
    shades = [int(step.get("class")[-1]) for step in sheet.page.find_class("step")]
    assert shades[1] == 5 > shades[3]
    sheet.save()
    assert "Position: Step 2" in owner_client.get(url("item", project, item.pk)).text


def test_a_new_kind_of_task_needs_no_layout_of_its_own(owner, owner_client, monkeypatch):
    class Revision(Kind):
        name, answer_fields = "revision", ("draft", "final_text")

    monkeypatch.setitem(KINDS, "revision", Revision())
    criteria = [{"name": "gain", "min": 0, "max": 100}]
    project = make_project(owner, Rubric.from_dict({"title": "t", "kind": "revision", "criteria": criteria}))
    make_item(project, "a", {"draft": "Rough.", "final_text": "Polished."})
    sheet = open_desk(owner_client, project, "mark")
    assert sheet.page.xpath("//section[div='Polished.']/h3/text()") == ["Final text"]
    sheet.save(62.5)
    assert sheet.item.grade_total == 62.5
