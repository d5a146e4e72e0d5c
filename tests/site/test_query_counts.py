import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from grader.runs import results
from grader.runs.control import start_run
from tests.support.desk import page_of, score_class, start_queue
from tests.support.factories import make_project
from tests.support.runs import add_essays

PAGES = (
    "results/",
    "results/?sort=-score",
    "results/?sort=priority&show=ungraded",
    "results/?sort=name&search=e1",
    "results/{item}/",
    "results/history/",
    "review/",
    "review/sitting/",
    "review/confident/",
    "review/feedback/",
    "items/",
    "export/feedback/",
    "",
    "runs/live/",
)


def query_counts(client, owner, size):
    project = make_project(owner)
    item = score_class(project, size, marked=size // 2)[-1]
    start_queue(client, project)
    add_essays(project, size // 8)
    start_run(project, owner, use_encoder=False, evolve=False)
    counts = {}
    for page in PAGES:
        address = f"/projects/{project.pk}/{page.format(item=item.pk)}"
        # The first visit records that the prediction was seen.
        client.get(address)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200
        counts[page] = len(queries)
    return counts


def test_no_page_makes_more_queries_for_a_larger_project(client, owner):
    client.force_login(owner)
    small, large = (query_counts(client, owner, size) for size in (16, 48))
    assert {page: count for page, count in large.items() if count > small[page]} == {}


@pytest.mark.parametrize("few", [0, results.FEW_GRADED])
def test_graded_and_ungraded_are_told_apart_from_either_list(client, owner, monkeypatch, few):
    monkeypatch.setattr(results, "FEW_GRADED", few)
    client.force_login(owner)
    project = make_project(owner)
    score_class(project, 14, marked=8)
    for show, count in [("graded", 8), ("ungraded", 6)]:
        page = page_of(client.get(f"/projects/{project.pk}/results/?sort=score&show={show}"))
        assert len(page.xpath("//tbody/tr")) == count
