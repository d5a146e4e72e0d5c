"""One piece of work has one suggested total, and any other figure for it is named and explained."""

import json

import pytest
from django.urls import reverse

from grader.projects.starters import starter
from grader.reports.storing import fresh_report
from tests.reports.scored import scored_class
from tests.support.desk import judge, open_desk, page_of, url
from tests.support.factories import make_item, make_project
from tests.support.runs import shown

SOLUTION = "We factor the left side.\nSo one factor is zero.\nThus x is 2 or 4. quality=0.{}"


@pytest.mark.parametrize(
    ("kind", "heading"), [("essay", "Suggested"), ("math", "Estimate"), ("rag-comparison", "Estimate")]
)
def test_the_record_suggests_what_approving_gives_and_explains_the_estimate(
    owner, owner_client, kind, heading
):
    project = make_project(owner, starter(kind))
    fields = project.rubric.task_kind.answer_fields
    items = [
        make_item(
            project, f"w{n}", {field: SOLUTION.format(n + 3 * place) for place, field in enumerate(fields)}
        )
        for n in (2, 4, 6)
    ]
    judge(project)
    assert page_of(owner_client.get(url("results", project))).xpath("//thead//a/text()")[1] == heading
    explained = 0
    for item in items:
        record = page_of(owner_client.get(url("item", project, item.pk)))
        traces = json.loads(record.xpath("//@data-figure")[0])["data"]
        [estimate] = next(trace["x"] for trace in traces if trace["name"] == "Estimate")
        open_desk(owner_client, project, "grade", item.pk).save()
        item.refresh_from_db()
        suggested = float(record.xpath("//dt[.='Suggested']/../dd")[0].text)
        assert suggested == pytest.approx(item.grade_total, abs=0.005)
        if abs(estimate - suggested) > 0.1:
            assert (
                f"Grader\N{RIGHT SINGLE QUOTATION MARK}s estimate is {round(estimate, 1):g}."
                in record.text_content()
            )
            explained += 1
    assert explained


def test_trust_checks_the_total_that_approving_gives(project, owner_client):
    marked = list(scored_class(project).items())[:20]
    predictions = shown(project)
    totals = [
        sum(part["level"] for part in predictions[item.key].summary["criteria"].values())
        for item, _ in marked
    ]
    matched = sum(total == sum(scores.values()) for total, (_, scores) in zip(totals, marked, strict=True))

    assert fresh_report(project, "trust")["scales"][0]["dots"]["suggested"] == totals
    page = page_of(owner_client.get(reverse("reports:trust", args=[project.pk])))
    assert page.xpath("//tr[th/a='Total']/td")[0].text.startswith(f"Matched you on {matched} of 20.")
