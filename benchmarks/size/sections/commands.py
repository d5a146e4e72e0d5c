"""The command line."""

from benchmarks.size import items
from benchmarks.size.bench import Bench
from benchmarks.size.people import Person
from benchmarks.size.sections.pages import report
from benchmarks.size.sites import opened
from predictions.rubric import Rubric

UNDECIDED = 3
AUDIT_SIZE = 60


def start(bench: Bench) -> None:
    with opened(bench.stack) as site:
        bench.repeat("`grader --help`", lambda: site.run("--help"))
        with bench.once("`grader serve` to first page, new site"):
            Person(site.serve().url, "", "").browser.get(site.processes[0].url).raise_for_status()
    with bench.scored_site() as site, bench.once("`grader serve` to first page"):
        site.people(site.serve().url)[0].get("")


def backup(bench: Bench) -> None:
    with bench.scored_site() as site, opened(bench.stack) as empty:
        file = site.folder / "site.zip"
        for command, where in (("backup", site), ("restore", empty)):
            with bench.once(f"`grader {command}`", memory_of=where):
                where.command(command, file)


def compare(bench: Bench) -> None:
    files = [bench.file(f"{side}.jsonl", items.answers(bench.size, side)) for side in "ab"]
    names = Rubric.from_toml(items.PAIR_RUBRIC.read_text()).names
    with opened(bench.stack) as site:
        options = ["--rubric", items.PAIR_RUBRIC, "--no-encoder", "--out", site.folder / "verdict.json"]
        with bench.once("`grader compare`", memory_of=site):
            site.command("compare", *files, *options, exits=UNDECIDED)
        site.enrol()
        owner, *_ = site.start()
        with bench.once("Draw an audit"):
            drawn = owner.api("audits", {"size": AUDIT_SIZE})["awaiting"]
        marks = [
            {"item": key, "scores": dict.fromkeys(names, place % 3 - 1), "audit": True}
            for place, key in enumerate(drawn)
        ]
        owner.api("marks", {"marks": marks})
        owner.wait_for_refit()
        report(bench, owner, "Verdict")
        bench.repeat("API: verdict", lambda: owner.api("verdict"))
