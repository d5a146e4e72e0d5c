"""Imports and exports, each on a server just started, so that the memory is its own."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from benchmarks.size import items
from benchmarks.size.bench import Bench
from benchmarks.size.people import Person, until

MOST_DOCUMENTS = 2000
API_BATCH = 1000


def imports(bench: Bench) -> None:
    files = {f"Import {suffix.upper()}": bench.essays(suffix) for suffix in ("jsonl", "json", "csv", "xlsx")}
    marked = items.essays(bench.size, bench.size, named=True)
    files["Import CSV, all named and marked"] = bench.file("marked.csv", marked)
    if bench.size <= MOST_DOCUMENTS:
        named = items.essays(bench.size, 0, named=True)
        files["Import a zip of Word, PDF and HTML files"] = bench.file("canvas.zip", named)
    for name, path in files.items():
        with importing(bench, name) as owner:
            upload(owner, path)
    rows = iter(list(items.essays(bench.size, items.usual_marks(bench.size))))
    with importing(bench, "Import by the API") as owner:
        while batch := list(islice(rows, API_BATCH)):
            owner.api("items", {"items": batch})


def exports(bench: Bench) -> None:
    for suffix in ("jsonl", "csv", "xlsx"):
        with bench.scored_site() as site:
            owner, *_ = site.start()
            with bench.once(f"Export {suffix.upper()}", memory_of=site):
                download(owner, f"export/results.{suffix}")
    with bench.scored_site() as site:
        owner, *_ = site.start()
        with bench.once("Export by the API", memory_of=site):
            after = 0
            while after is not None:
                after = owner.api(f"results?limit={API_BATCH}&after={after}")["next"]
        with bench.once("Freeze a grader"):
            owner.api("graders", {"name": "first"})


@contextmanager
def importing(bench: Bench, name: str) -> Iterator[Person]:
    with bench.empty_site() as site:
        owner, *_ = site.start()
        rubric = tomllib.loads(items.ESSAY_RUBRIC.read_text())
        owner.project = owner.api("/projects", {"rubric": rubric})["id"]
        with bench.once(name, memory_of=site):
            yield owner
        assert site.value("SELECT count(*) FROM projects_item WHERE state = 'ready'") == bench.size


def upload(owner: Person, path: Path) -> None:
    """From the first byte sent, through the preview of the columns, to the report."""
    with path.open("rb") as file:
        page = owner.post("items/add/", files={"files": file})
    address = page.url.removeprefix(owner.url)
    if "Check the columns" in page.text:
        owner.post(address, allow_redirects=False)
    if "/uploads/" in address:
        until(lambda: "HX-Refresh" in owner.get(address, headers={"HX-Request": "true"}).headers, pause=0.2)


def download(person: Person, path: str) -> None:
    assert sum(map(len, person.get(path, stream=True).iter_content(2**20)))
