"""What pages say when things are left out, long, wrong or worrying."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from grader.judges.choice import choose
from grader.judges.models import Connection
from grader.projects.models import Item
from grader.projects.views.home import PROJECTS_PER_PAGE
from grader.review.listing import PAGE_SIZE
from tests.reports.scored import scored_class
from tests.support.desk import page_of, score_class, url, worried_by
from tests.support.factories import make_item, make_mark, make_project
from tests.support.model_calls import REFUSAL


def overview(client, project):
    return page_of(client.get(reverse("runs:overview", args=[project.pk])))


def test_the_home_page_does_not_count_students_who_are_left_out(project, owner_client):
    items = [make_item(project, f"e{number}") for number in range(5)]
    for item in items[:2]:
        make_mark(item, {"Ideas": 1, "Style": 1})
    project.items.filter(key__in=["e1", "e2"]).update(state=Item.State.EXCLUDED)
    assert "1 of 3 graded" in owner_client.get("/").text


def test_the_pager_leads_both_ways_whether_or_not_the_rows_are_counted(project, owner, owner_client):
    def pager(address):
        found = page_of(owner_client.get(address)).xpath("//nav[@aria-label='Pages']")
        return found and [found[0][0].text, *found[0].xpath(".//@href")]

    results = url("results", project)
    assert pager("/") == pager(results) == []
    for _ in range(PROJECTS_PER_PAGE):
        make_project(owner)
    for number in range(PAGE_SIZE + 1):
        make_item(project, f"e{number}")
    assert (pager("/"), pager("/?page=2")) == (["Page 1 of 2", "?page=2"], ["Page 2 of 2", "?page=1"])
    assert pager(f"{results}?sort=name") == ["Page 1", "?sort=name&page=2"]
    assert pager(f"{results}?page=2") == ["Page 2", "?page=1"]


def test_the_trust_page_keeps_technical_words_behind_a_click(project, owner_client):
    scored_class(project)
    page = page_of(owner_client.get(reverse("reports:trust", args=[project.pk])))
    technical = re.compile("encoder|standard deviation|kappa|CCC|squared|text measures|network", re.I)
    assert technical.search(page.text_content())
    assert not technical.search(" ".join(page.xpath("//main//text()[not(ancestor::details)]")))


def test_the_overview_leads_to_a_welfare_concern(project, owner_client):
    score_class(project, script=worried_by(10))
    link = overview(owner_client, project).get_element_by_id("concerns").get("href")
    assert page_of(owner_client.get(link)).xpath("//tbody/tr/th/a/text()") == ["e10"]


def test_when_nothing_could_be_scored_that_comes_first_and_nothing_is_called_a_draft(project, owner_client):
    score_class(project, count=4, marked=0, script=lambda call: REFUSAL)
    assert overview(owner_client, project).xpath("//h2/text()")[0] == "4 could not be scored"
    assert "These are drafts" not in owner_client.get(url("results", project)).text


def test_a_model_that_nobody_agreed_to_is_no_dead_end(project, owner_client, server):
    make_item(project, "e1")
    choose(project, Connection.objects.create(name="Far", base_url=server.url, model="large:cloud"))
    link = overview(owner_client, project).get_element_by_id("obstacle").get("href")
    [link] = page_of(owner_client.get(link)).xpath("//a[.='See what would be sent']/@href")
    assert page_of(owner_client.get(link)).xpath("//h1")[0].text.endswith("to Ollama's cloud?")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.front_end
def test_the_api_reference_follows_the_colour_scheme(page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto("/api/docs")
    colour = page.locator(".opblock-tag").first.evaluate("node => getComputedStyle(node).color")
    assert (int(re.search(r"\d+", colour)[0]) > 128) == (scheme == "dark")


@pytest.mark.front_end
def test_on_a_phone_the_open_tab_is_in_view(project, owner, page_for):
    page = page_for(owner, viewport={"width": 390, "height": 800})
    page.goto(reverse("projects:settings", args=[project.pk]))
    expect(page.get_by_role("link", name="Settings")).to_be_in_viewport(ratio=0.9)


@pytest.mark.front_end
def test_on_a_phone_grades_and_feedback_are_read_without_scrolling_sideways(project, owner, page_for):
    score_class(project)
    page = page_for(owner, viewport={"width": 390, "height": 800})
    for name in ("results", "queue", "confident", "feedback", "history"):
        page.goto(url(name, project))
        assert page.locator(".card.flush").evaluate("card => card.scrollWidth <= card.clientWidth"), name


@pytest.mark.front_end
def test_an_error_page_leads_back(project, page, watcher):
    watcher.expect("404")
    page.goto(url("results", project))
    page.goto("/nothing/")
    page.get_by_role("button", name="Go back").click()
    expect(page.get_by_role("heading", name="Results", exact=True)).to_be_visible()


@pytest.mark.front_end
def test_the_count_at_the_top_follows_the_marking(project, page):
    make_item(project, "e1")
    page.goto(url("mark", project))
    expect(page.locator("fieldset:focus")).to_be_visible()
    page.keyboard.type("22\n")
    expect(page.get_by_text("1 marked.")).to_be_visible()
