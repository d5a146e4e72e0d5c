import re
from pathlib import Path

import pytest

from tests.support.browser import assert_accessible
from tests.support.work import drain

MANUAL = Path(__file__).parents[2] / "docs" / "api.md"


@pytest.mark.django_db(transaction=True)
def test_the_manuals_examples_reach_a_verdict_and_a_frozen_grader(api, live_server, monkeypatch):
    monkeypatch.setenv("GRADER_URL", live_server.url)
    monkeypatch.setenv("GRADER_TOKEN", api.token)
    monkeypatch.setenv("NO_PROXY", "*")
    # The test does a worker's work whenever an example waits for one.
    code = "\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL))
    names = {"wait": lambda seconds: drain()}

    exec(code.replace("time.sleep", "wait"), names)

    verdict, project, audit = names["verdict"], names["project"], names["audit"]
    assert [result["id"] for result in names["results"]] == [f"q{n}" for n in range(100)]
    assert (verdict["verdict"], verdict["outcome"], verdict["audit_size"]) == ("b", "pass", 30)
    assert verdict["judge"]
    assert api(f"POST {project}/audits", {"size": 30})["id"] == audit["id"]
    extension = {"size": 20, "extends": audit["id"]}
    assert api(f"POST {project}/audits", extension) == api(f"POST {project}/audits", extension)
    assert [each["size"] for each in api(f"GET {project}/audits")["items"]] == [30, 20]


@pytest.mark.front_end
def test_the_reference_page_works_with_nothing_from_another_host(page, api, project):
    page.goto("/api/docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(api.token)
    page.locator(".modal-ux").get_by_text("Authorize", exact=True).click()
    page.locator(".modal-ux").get_by_role("button", name="Close").last.click()
    assert_accessible(page)

    page.get_by_text("List Projects").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    page.locator(".live-responses-table").get_by_text(project.title).wait_for()
