"""The sample class from a first start to an export, in a browser, with the real local models."""

import json
import re

import pytest
from playwright.sync_api import expect

from predictions.metrics import ccc
from tests.support.factories import PASSWORD
from tests.support.site import ROOT, Site

SAMPLE = ROOT / "grader/samples/class"
RUN_MS = 800_000


def create_account(page, link):
    page.goto(link)
    page.get_by_label("User name").fill("teacher")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


def create_project(page):
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name", exact=True).fill("Essays")
    page.get_by_role("button", name="Create project").click()
    page.get_by_role("link", name="Paste or import a rubric").click()
    page.get_by_label("Or choose").set_input_files(SAMPLE / "rubric.toml")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Use this rubric").click()


def open_tab(page, name):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=name).click()


@pytest.mark.models
@pytest.mark.own_stack
@pytest.mark.timeout(900)
def test_a_teacher_goes_from_upload_to_export(tmp_path, open_browser):
    with Site(tmp_path) as site:
        page = open_browser(site.serve().url)
        create_account(page, re.search(r"/welcome/\S+", site.logs())[0])
        create_project(page)
        open_tab(page, "Items")
        page.get_by_label("Drop files here").set_input_files(SAMPLE / "items.jsonl")
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text("40 items added")).to_be_visible()

        open_tab(page, "Overview")
        expect(page.get_by_text("it is weak")).to_be_visible()
        page.get_by_role("button", name="Start scoring").click()
        expect(page.get_by_text("Learn guidance from the marks")).to_be_visible()
        expect(page.get_by_role("button", name="Pause")).to_be_hidden(timeout=RUN_MS)
        calls = site.value("SELECT count(*) FROM runs_call")

        open_tab(page, "Review")
        page.get_by_text("30 minutes").click()
        expect(page.get_by_role("button", name="Approve")).to_be_visible()
        expect(page.locator("fieldset:focus")).to_be_visible()
        page.keyboard.type("1111")
        page.keyboard.press("Enter")
        expect(page.locator("#save-status")).to_contain_text("Saved")

        open_tab(page, "Export")
        with page.expect_download() as download:
            page.get_by_role("link", name="All results as JSON Lines").click()
        results = [json.loads(line) for line in download.value.path().read_text().splitlines()]
        assert site.value("SELECT count(*) FROM runs_call") == calls
        assert site.value("SELECT count(*) FROM runs_promptversion") > 1

    marked = [result for result in results if result["mark"] is not None]
    assert (len(results), len(marked)) == (40, 17)
    assert all(sum(result["probs"]) == pytest.approx(1, abs=1e-3) for result in results)
    assert 0 < sum(bool(result["flags"]) for result in results) < 20
    assert ccc([result["mark"] for result in marked], [result["score"] for result in marked]) > 0.4
