from urllib.parse import urlsplit

import pytest
from django.urls import resolve, reverse
from lxml import html

from grader.projects.models import Role
from tests.reports.scored import add_items, scored, scored_class
from tests.support.factories import ESSAY_RUBRIC, PAIR_RUBRIC, make_project, make_user


def broken_links(client, start):
    """Follows one link to each kind of page that can be reached from `start`."""
    waiting, routes, broken = [start], set(), {}
    while waiting:
        address = waiting.pop()
        response = client.get(address)
        if response.status_code >= 400:
            broken[address] = response.status_code
        elif response.get("Content-Type", "").startswith("text/html") and response.content:
            for link in html.fromstring(response.content).xpath("//a/@href[starts-with(., '/')]"):
                route = resolve(urlsplit(link).path).view_name
                if route not in routes:
                    routes.add(route)
                    waiting.append(link)
    assert "review:results" in routes
    return broken


@pytest.mark.parametrize("role", [Role.OWNER, Role.REVIEWER, Role.VIEWER])
@pytest.mark.parametrize("state", ["empty", "scored", "compared"])
def test_every_link_leads_to_a_page_that_its_reader_may_open(owner, client_for, state, role):
    project = make_project(owner, PAIR_RUBRIC if state == "compared" else ESSAY_RUBRIC)
    if state == "scored":
        scored_class(project, count=12, marked=8)
    elif state == "compared":
        work = {"answer_a": "A full answer.", "answer_b": "No."}
        add_items(project, [("q1", work, {"recorded": {"helpfulness": [2]}})])
        scored(project)
    client = client_for(make_user("reader", project, role))
    assert broken_links(client, reverse("runs:overview", args=[project.pk])) == {}
