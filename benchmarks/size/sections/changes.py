"""Changes to a whole project: approving it, editing its rubric, and deleting it."""

from functools import partial

from lxml import html

from benchmarks.size import items
from benchmarks.size.bench import Bench, seconds_for
from benchmarks.size.people import Desk, Person, until
from benchmarks.size.sections.files import download
from benchmarks.size.sections.pages import daily_pages, other_requests


def changes(bench: Bench) -> None:
    with bench.scored_site() as site:
        owner, *_ = site.start()
        with bench.once("Approve every confident item"):
            owner.post("review/confident/", {"everything": ""})
            wait_for_approvals(owner)
        approved = site.value("SELECT count(*) FROM projects_mark WHERE accepted")
        bench.note("Items approved", f"{approved:,}")
        requests = daily_pages(bench, owner) | other_requests(bench, owner)
        for name in (
            "Queue",
            "Overview",
            "Results, graded by score",
            "Mark",
            "Confident items",
            "Held feedback",
        ):
            bench.repeat(f"{name}, after approval", requests[name])
        with bench.once("Export the grades, XLSX"):
            download(owner, "export/grades.xlsx")
        bench.note_time("Save and next, after approval", seconds_for(Desk(owner, "sitting").save_and_next))
        with bench.once("Rubric: reword a criterion"):
            edit_rubric(owner, "description", "Takes a position and defends it.")
        with bench.once("Rubric: rename a criterion"):
            edit_rubric(owner, "name", "Claim")
        token = site.value("SELECT token FROM projects_mark WHERE accepted LIMIT 1")
        with bench.once("Undo the approval"):
            owner.post("review/confident/undo/", {"token": token})
            wait_for_approvals(owner)
        remove = partial(owner.api, method="DELETE")
        with bench.once("Delete an item"):
            remove(f"items?id={items.key_of(1)}")
        with bench.once("Delete the project"):
            remove()
        with bench.once("Erase the deleted project"):
            until(lambda: not site.value("SELECT count(*) FROM projects_project"), 0.2)


def wait_for_approvals(owner: Person) -> None:
    until(lambda: "HX-Refresh" in owner.get("review/confident/", headers={"HX-Request": "true"}).headers, 0.2)


def edit_rubric(owner: Person, field: str, value: str) -> None:
    fields = dict(html.fromstring(owner.get("rubric/").text).get_element_by_id("rubric").form_values())
    assert f"row0-{field}" in fields
    answer = owner.post("rubric/", fields | {f"row0-{field}": value}, allow_redirects=False)
    assert answer.is_redirect
