import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from grader.projects.models import Item
from tests.support.desk import catch_up, judge, open_desk, other_than, page_of, score_class, url, worried_by
from tests.support.factories import make_item, make_project
from tests.support.model_calls import REFUSAL, judgement
from tests.support.runs import shown


def labels(client, project, **query):
    return page_of(client.get(url("results", project), query)).xpath("//tbody/tr/th/a/text()")


def test_results_are_sorted_filtered_and_searched(project, owner_client):
    score_class(project, script=lambda call: REFUSAL if "Essay 9 " in call.text else worried_by(10)(call))
    project.items.filter(key="e3").update(name="Émile Zola")
    scores = {each.item.label: each.score for each in shown(project).values()}
    by_score = [scores[label] for label in labels(owner_client, project, sort="-score")]
    assert by_score == sorted(filter(None, scores.values()), reverse=True)
    assert labels(owner_client, project, sort="-priority")[:2] == ["e9", "e10"]
    assert labels(owner_client, project, flag="welfare", sort="name") == ["e10"]
    assert labels(owner_client, project, show="unscored") == ["e9"]
    assert labels(owner_client, project, search="émile", sort="score") == ["Émile Zola"]
    assert labels(owner_client, project, search="E1", show="graded") == ["e1"]
    assert labels(owner_client, project, search="%") == []
    assert len(labels(owner_client, project, sort="nonsense", page="x", flag="?")) == 14


def test_every_item_is_on_exactly_one_page(project, owner_client):
    keys = [make_item(project, f"e{number}").key for number in range(53)]
    assert labels(owner_client, project) + labels(owner_client, project, page=2) == keys


def test_an_item_without_a_score_says_why(project, owner_client):
    score_class(project)
    make_item(project, "late")
    make_item(project, "scan", state=Item.State.HELD, held_reason="No text found.")
    rows = page_of(owner_client.get(url("results", project))).xpath("//tbody/tr")
    assert [len(row.find_class("small-distribution")) for row in rows] == [1] * 14 + [0, 0]
    assert "Not scored yet" in rows[-2].text_content()
    assert "Held" in rows[-1].text_content()


@pytest.mark.parametrize("name", ["results", "queue", "confident", "feedback", "history"])
def test_a_larger_project_takes_no_more_queries(owner, owner_client, name):
    counts = []
    for size in (12, 40):
        project = make_project(owner)
        score_class(project, size, marked=size // 2)
        with CaptureQueriesContext(connection) as queries:
            assert owner_client.get(url(name, project)).status_code == 200
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_the_item_page_plots_the_distribution_with_the_judge_and_the_mark(project, owner_client):
    score_class(project)
    item = project.items.get(key="e7")
    page = page_of(owner_client.get(url("item", project, item.pk)))
    traces = {trace["name"]: trace for trace in json.loads(page.xpath("//@data-figure")[0])["data"]}
    summary = shown(project)["e7"].summary
    assert sum(sum(trace["y"]) for trace in traces.values() if trace["type"] == "bar") == pytest.approx(
        1, abs=1e-3
    )
    assert (traces["90% likely"]["x"][0], traces["90% likely"]["x"][-1]) == (summary["low"], summary["high"])
    assert (traces["Peak"]["x"], traces["Judge"]["x"], traces["Mark"]["x"]) == (summary["peaks"], [8], [8])
    assert "A scripted reason for Ideas." in page.text_content()
    assert "Scripted feedback." in owner_client.get(url("replies", project, item.pk)).text


def test_the_record_keeps_what_was_suggested_on_the_day(project, owner_client):
    item = score_class(project)[0]
    sheet = open_desk(owner_client, project, "grade", item.pk)
    then = project.rubric.criteria[0].label(sheet.scores[0])
    sheet.save(*other_than(sheet.scores), comment="Raised on appeal.")
    catch_up(project)
    record = (
        page_of(owner_client.get(url("item", project, item.pk))).get_element_by_id("history").text_content()
    )
    assert f"Suggested then: Ideas: {then}" in record
    assert "Raised on appeal." in record


def test_only_a_quote_that_is_in_the_work_is_highlighted(project, owner_client):
    real, invented = (make_item(project, key, {"text": f"Uniforms save time, says {key}."}) for key in "ab")
    judge(
        project, lambda call: judgement(call, quote="save time" if "says a" in call.text else "cost too much")
    )
    assert open_desk(owner_client, project, "grade", real.pk).page.xpath("//mark/text()") == ["save time"]
    sheet = open_desk(owner_client, project, "grade", invented.pk)
    assert sheet.page.xpath("//mark") == []
    assert "cost too much" not in sheet.text


def test_an_item_with_no_name_is_listed_with_its_question(project, owner_client):
    make_item(project, "q1", {"question": "Why is the sky blue?", "text": "Scattering."})
    assert "Why is the sky blue?" in owner_client.get(url("results", project)).text


def test_the_suggestion_that_is_listed_is_the_grade_that_approving_gives(project, owner_client):
    for item in score_class(project):
        row = page_of(owner_client.get(url("results", project), {"search": item.key})).xpath("//tbody/tr")[0]
        record = page_of(owner_client.get(url("item", project, item.pk)))
        open_desk(owner_client, project, "grade", item.pk).save()
        item.refresh_from_db()
        assert float(row.xpath("td")[0].text) == item.grade_total
        assert float(record.xpath("//dt[.='Suggested']/../dd")[0].text) == item.grade_total
