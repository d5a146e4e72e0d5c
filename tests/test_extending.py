"""A kind of task, a file format and a flag each take one definition and one registration."""

import json

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from grader.intake import documents, tables
from grader.intake.documents.document import Document
from grader.intake.tables.grid import table_from_grid
from grader.judges.builtin_questions import heading_of
from grader.projects.models import Project
from grader.runs.results import current_fit
from predictions.flags import FLAGS, Flag
from predictions.kinds import KINDS, Kind
from tests.support.desk import catch_up, judge, open_desk, page_of, score_class

RUBRIC = """
title = "Translations"
kind = "translation"
[[criteria]]
name = "Accuracy"
min = 1
max = 4
step = 1
"""
PAGES = (
    *("runs:overview", "intake:items", "projects:rubric", "review:queue", "review:results"),
    *("review:confident", "reports:trust", "reports:summary", "exports:index"),
)


class Translation(Kind):
    name = "translation"
    label = "Check a translation"
    instruction = "Score the translation."
    answer_fields = ("translated_text",)


class Highest(Flag):
    name = "highest"
    label = "Best in class"

    def learn(self, project, marked):
        return {"top": np.array([project.total.score.max()])}

    def detect(self, batch, learned):
        return batch.total.score >= learned["top"][0] - 1e-6

    def explain(self, rubric, summary):
        return "Nobody scored higher."


def read_backwards(data):
    return Document(data.decode()[::-1])


def read_bars(path, expected):
    rows = [line.split("|") for line in path.read_text().splitlines()]
    return table_from_grid(path.name, lambda: rows, expected)


@pytest.fixture
def visit(owner_client, project):
    def page(name, *ids, **query):
        return page_of(owner_client.get(reverse(name, args=[project.pk, *ids]), query)).text_content()

    return page


@pytest.fixture
def drop(owner_client, project):
    def dropped(name, text):
        sent = {"files": SimpleUploadedFile(name, text.encode())}
        response = owner_client.post(reverse("intake:add", args=[project.pk]), sent, follow=True)
        if "Check the columns" in response.text:
            owner_client.post(response.request["PATH_INFO"], follow=True)

    return dropped


def results(client, project):
    response = client.get(reverse("exports:results_jsonl", args=[project.pk]))
    return [json.loads(line) for line in b"".join(response.streaming_content).splitlines()]


def test_a_new_kind_of_task_goes_from_its_rubric_to_its_results(
    monkeypatch, owner_client, project, visit, drop
):
    monkeypatch.setitem(KINDS, Translation.name, Translation())
    address = reverse("intake:rubric", args=[project.pk])
    [previewed] = page_of(owner_client.post(address, {"text": RUBRIC})).xpath("//*[@name='rubric']/@value")
    owner_client.post(address, {"rubric": previewed})
    project = Project.objects.get(pk=project.pk)

    rows = [f"{number},Le chat {number}.,My name is Zora. The cat {number}." for number in range(6)]
    drop("work.csv", "\n".join(["id,question,Translated text", *rows]))
    judge(project)
    sheet = open_desk(owner_client, project, "mark")
    sheet.save(3)
    catch_up(project)

    assert "The cat" in sheet.text
    assert "Check a translation" in visit("runs:overview")
    assert "[name]. The cat" in visit("intake:item", sheet.item.pk)
    assert "The cat" in visit("review:item", sheet.item.pk)
    assert all(map(visit, PAGES))
    exported = results(owner_client, project)
    assert [1 <= row["score"] <= 4 for row in exported] == [True] * 6
    assert [row["mark"] for row in exported if row["mark"]] == [3]
    assert heading_of("translated_text") == "Translated text"


def test_new_document_and_table_formats_can_be_dropped_on_the_items_page(monkeypatch, project, visit, drop):
    monkeypatch.setitem(documents.FORMATS, ".backwards", read_backwards)
    monkeypatch.setitem(tables.FORMATS, ".bars", read_bars)

    drop("Ann Roe.backwards", ".emit evas smrofinU")
    drop("class.bars", "name|text|Ideas|Style\nBen Ito|Uniforms cost money.|3|2")

    assert {item.name: (item.work["text"], item.grade_total) for item in project.items.all()} == {
        "Ann Roe": ("Uniforms save time.", None),
        "Ben Ito": ("Uniforms cost money.", 5),
    }
    assert "Ann Roe" in visit("intake:items")


def test_a_new_flag_leaves_earlier_fits_working_and_shows_after_the_next(
    monkeypatch, owner_client, project, visit
):
    item, *_ = score_class(project)
    before = results(owner_client, project)
    monkeypatch.setitem(FLAGS, Highest.name, Highest())

    assert visit("review:item", item.pk)
    assert results(owner_client, project) == before

    catch_up(project)
    flagged = {row["id"] for row in results(owner_client, project) if "highest" in row["flags"]}
    listed = owner_client.get(reverse("review:results", args=[project.pk]), {"flag": "highest"})
    assert {row.item.key for row in listed.context["rows"]} == flagged
    assert 0 < current_fit(project).counts["flags"]["highest"] == len(flagged) < project.items.count()
    assert "Nobody scored higher." in visit("review:item", project.items.get(key=min(flagged)).pk)
