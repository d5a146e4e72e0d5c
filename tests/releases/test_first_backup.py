"""The backup of 0.1.0 was made on SQLite, so on PostgreSQL this also moves a site across."""

import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from grader.accounts.models import User
from grader.exports.frozen import parse_frozen, project_from
from grader.exports.results import write_results
from grader.projects.models import Project
from tests.releases.scenario import FIXTURES_DIRECTORY
from tests.support.factories import PASSWORD, make_mark
from tests.support.runs import scored, shown
from tests.support.work import drain


@pytest.mark.django_db(transaction=True)
def test_the_first_backup_restores_with_its_grades_and_refits(client, tmp_path):
    call_command("restore", FIXTURES_DIRECTORY / "0.1.0.zip")

    project = Project.objects.get()
    client.post(reverse("accounts:sign_in"), {"username": "owner", "password": PASSWORD})
    for page in ("runs:overview", "review:results", "reports:trust", "exports:feedback_sheets"):
        assert client.get(reverse(page, args=[project.pk])).status_code == 200
    assert write_results(project, tmp_path / "out.jsonl") == 0
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [record["mark"] for record in records] == [2, 6, 4, 2, 8, 6, *[None] * 6]
    stored_scores = {key: prediction.score for key, prediction in shown(project).items()}
    assert {record["id"]: record["score"] for record in records} == pytest.approx(stored_scores, abs=1e-4)
    project_from(parse_frozen(bytes(project.frozen_graders.get().data)), User.objects.get())
    make_mark(project.items.get(key="e6"), {"Ideas": 2, "Style": 2})
    drain()
    assert len(scored(project)) == 12
    assert project.fits.latest("pk").report["marks"] == 7
