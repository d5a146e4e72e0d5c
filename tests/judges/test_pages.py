from playwright.sync_api import expect

from grader.judges.choice import choice_for
from grader.judges.models import Connection
from grader.runs.versions import current_guidance
from tests.judges.marked_project import add_marked_class
from tests.judges.tuning import prejudiced
from tests.support.browser import assert_accessible
from tests.support.factories import make_project
from tests.support.model_server import MODEL, QUIRKS
from tests.support.runs import run_to_the_end
from tests.support.work import drain


def test_from_a_new_connection_to_edited_guidance(page_for, admin, server):
    server.key, server.quirks, server.script = "sk-test-5d41", QUIRKS["vllm"], prejudiced
    project, page = make_project(admin), page_for(admin)
    add_marked_class(project)

    page.goto(f"/projects/{project.pk}/model/")
    page.get_by_role("link", name="Connect a model").click()
    assert_accessible(page)
    page.get_by_role("link", name="Another server").click()
    page.get_by_label("Address").fill(server.url)
    page.get_by_label("API key").fill(server.key)
    page.get_by_role("button", name="List its models").click()
    page.get_by_label("The server's models").select_option(MODEL)
    expect(page.get_by_label("Context")).to_have_value("8192")
    page.get_by_role("button", name="Save and test").click()
    expect(page.locator("#test")).to_contain_text("Passed")
    assert_accessible(page)

    remote = Connection.objects.create(name="Relayed", base_url=server.url, model="large:cloud")
    page.goto(f"/projects/{project.pk}/model/")
    page.get_by_label(remote.name).check()
    page.get_by_role("button", name="Use this judge").click()
    expect(page.get_by_role("button", name="Allow sending")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Cancel").click()
    page.get_by_label(MODEL).check()
    page.get_by_role("button", name="Use this judge").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert choice_for(project).model_name == MODEL
    assert_accessible(page)

    run_to_the_end(project)
    page.get_by_role("link", name="Model", exact=True).click()
    page.get_by_role("link", name="Compare models").click()
    page.get_by_label(MODEL).check()
    page.get_by_role("button", name="Try on 40 marks").click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    drain()
    expect(page.get_by_text("marks that the guidance was written from")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Guidance").click()
    page.get_by_text("Edit", exact=True).click()
    page.get_by_role("textbox", name="Guidance").fill("Do not penalise the word colour. Or honour.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("ins").first).to_have_text("Or honour.")
    assert current_guidance(project).endswith("honour.")
    assert_accessible(page)
