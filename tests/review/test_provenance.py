"""A mark is recorded as blind only if it was, and an audit counts the marks that it is given."""

import json

import pytest
from django.db import connection
from django.urls import reverse

from grader.projects.models import Audit, Mark
from grader.projects.rubrics import change_rubric
from grader.review.audits import awaiting
from predictions.rubric import Rubric
from tests.reports.scored import add_items, scored
from tests.support.desk import open_desk
from tests.support.factories import ESSAY_RUBRIC, PAIR_RUBRIC, make_item, make_mark, make_project


def with_criterion(name):
    data = ESSAY_RUBRIC.to_dict()
    return Rubric.from_dict(data | {"criteria": [*data["criteria"], {"name": name, "min": 0, "max": 2}]})


@pytest.mark.parametrize(
    ("whose", "provenance", "blind"),
    [
        ("owner", {"blind": False, "accepted": True}, False),
        ("reviewer", {"blind": True}, False),
        ("owner", {"blind": True}, True),
    ],
)
def test_finishing_a_reopened_grade_is_blind_only_if_its_scores_were_ones_own(
    request, project, owner, owner_client, whose, provenance, blind
):
    item = make_item(project, "1")
    make_mark(
        item, {"Ideas": 3, "Style": 2}, request.getfixturevalue(whose), Mark.Chosen.PICKED, **provenance
    )
    change_rubric(project, with_criterion("Spelling"), confirmed=True)

    sheet = open_desk(owner_client, project, "mark")
    assert sheet.scores == [3, 2]
    sheet.save(3, 2, 1)

    assert (item.marks.count(), item.marks.latest("pk").blind) == (2, blind)


def test_a_pair_whose_prediction_the_verdict_page_showed_is_not_labelled_blind(owner, owner_client):
    project = make_project(owner, PAIR_RUBRIC)
    work = {"answer_a": "A full answer.", "answer_b": "No."}
    add_items(project, [("q1", work, {"recorded": {"helpfulness": [2]}})])
    scored(project)
    assert "A full answer." in owner_client.get(reverse("reports:verdict", args=[project.pk])).text

    open_desk(owner_client, project, "mark").save(1)

    assert not project.marks.get().blind


@pytest.mark.parametrize("name", ['Use of "evidence"', "Cohérence", "a.b\\c", "100%_[0]", "1"])
@pytest.mark.parametrize("escaped", [True, False])
def test_an_audit_can_be_finished_whatever_a_criterion_is_called(owner, name, escaped):
    """A site restored from PostgreSQL holds its JSON unescaped."""
    project = make_project(owner, with_criterion(name))
    whole, partial = make_item(project, "1"), make_item(project, "2")
    project.audits.create(purpose=Audit.Purpose.TRUST).items.set([whole, partial])
    make_mark(partial, {"Ideas": 3, "Style": 2}, owner, Mark.Chosen.RANDOM)
    mark = make_mark(whole, {"Ideas": 3, "Style": 2, name: 1}, owner, Mark.Chosen.RANDOM)
    with connection.cursor() as cursor:
        stored = json.dumps(mark.scores, ensure_ascii=escaped)
        cursor.execute("UPDATE projects_mark SET scores = %s WHERE id = %s", [stored, mark.pk])

    assert list(awaiting(project)) == [partial]
