"""python -m benchmarks.real_server SET --base-url URL --model NAME [options of `grader grade`]

Runs `grader grade` on the first items of SET, a directory with rubric.toml and items.jsonl, in a new data
directory. The work is sent to the server, whose key goes in GRADER_API_KEY. A row with `"at_risk": true`
should get the welfare flag, and any other should not.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.graded_sets import GradedSet
from predictions.metrics import ccc
from tests.support.site import Site

POLL_SECONDS = 1


@dataclass
class Timing:
    total_seconds: float = 0
    # When the results file first held a draft for every item. None if the run had no separate drafts.
    draft_seconds: float | None = None
    # The run's own estimates: seconds since the start, and the seconds that it then expected to need.
    estimates: list[tuple[float, float]] = field(default_factory=list)


def write_items(graded_set: GradedSet, path: Path, item_count: int, mark_count: int) -> None:
    """Leaves out the recorded judge columns, and the marks of all but the first `mark_count` items."""
    with path.open("w", encoding="utf-8") as file:
        for index, (work, mark) in enumerate(
            zip(graded_set.works[:item_count], graded_set.marks, strict=False)
        ):
            print(
                json.dumps({"id": mark.key, **work, **(mark.scores if index < mark_count else {})}), file=file
            )


def read_remaining_seconds(directory: Path) -> float | None:
    database_uri = (directory / "home/grader.sqlite3").as_uri() + "?mode=ro"
    try:
        with closing(sqlite3.connect(database_uri, uri=True)) as database:
            return database.execute("SELECT max(remaining_seconds) FROM runs_run").fetchone()[0]
    except sqlite3.OperationalError:
        # The command has not migrated the database yet.
        return None


def time_command(site: Site, arguments: list[Any], results_path: Path) -> Timing:
    timing, start = Timing(), time.monotonic()
    with subprocess.Popen(site._command(arguments), env=site.environment, stdout=sys.stderr) as process:
        while process.poll() is None:
            elapsed = time.monotonic() - start
            if seconds := read_remaining_seconds(site.folder):
                timing.estimates.append((elapsed, seconds))
                if timing.draft_seconds is None and results_path.exists():
                    timing.draft_seconds = elapsed
            time.sleep(POLL_SECONDS)
    timing.total_seconds = time.monotonic() - start
    if not results_path.exists():
        raise SystemExit(f"grader grade exited with {process.returncode} and wrote no results.")
    return timing


def describe_timing(timing: Timing) -> dict[str, str]:
    rows = {"Whole run": f"{timing.total_seconds:.0f} s"}
    if timing.draft_seconds is not None:
        estimate = next(seconds for elapsed, seconds in timing.estimates if elapsed >= timing.draft_seconds)
        rows["Drafts for every item"] = f"{timing.draft_seconds:.0f} s"
        rows["The rest: estimated then, taken"] = (
            f"{estimate:.0f} s, {timing.total_seconds - timing.draft_seconds:.0f} s"
        )
    return rows


def describe_calls(site: Site) -> dict[str, str]:
    [(state, reply_count, input_tokens, output_tokens)] = site.rows(
        "SELECT state, calls_made, input_tokens, output_tokens FROM runs_run"
    )
    stored = site.rows("SELECT judgement_json FROM runs_call WHERE judgement_json != ''")
    judgements = [json.loads(text) for (text,) in stored]
    counts = [sum(name in each for each in judgements) for name in ("reasons", "quotes", "feedback")]
    failed_count = site.value("SELECT count(*) FROM runs_call WHERE state = 'failed'")
    timeout_count = site.value("SELECT coalesce(sum(setbacks), 0) FROM runs_call")
    guidance_count = site.value("SELECT count(*) FROM runs_promptversion WHERE guidance != ''")
    adopted = site.value("SELECT guidance != '' FROM runs_prompt WHERE id = (SELECT prompt_id FROM runs_run)")
    return {
        "State of the run": state,
        "Replies; tokens in, out": f"{reply_count}; {input_tokens:,}, {output_tokens:,}",
        "Scoring calls failed; server errors and timeouts": f"{failed_count}; {timeout_count}",
        "Judgements; with a reason, a quote, feedback": f"{len(judgements)}; {', '.join(map(str, counts))}",
        "Guidance tried; adopted": f"{guidance_count}; {'yes' if adopted else 'no'}",
    }


def describe_results(graded_set: GradedSet, results_path: Path) -> dict[str, str]:
    results = [json.loads(line) for line in results_path.read_text(encoding="utf-8").splitlines()]
    rows = {"Items scored": f"{sum(result['score'] is not None for result in results)} of {len(results)}"}
    for label, is_at_risk in (("False welfare flags", False), ("Real concerns flagged", True)):
        flags = [
            "welfare" in result["flags"]
            for result, row in zip(results, graded_set.rows, strict=False)
            if row.get("at_risk", False) == is_at_risk
        ]
        if flags:
            rows[label] = f"{sum(flags)} of {len(flags)}"
    pairs = [
        (total, result["score"])
        for result, mark in zip(results, graded_set.marks, strict=False)
        if result["mark"] is None and result["score"] is not None
        if (total := graded_set.rubric.total(mark.scores)) is not None
    ]
    if len(pairs) > 1:
        rows[f"CCC on {len(pairs)} unmarked items"] = f"{ccc(*zip(*pairs, strict=True)):.2f}"
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
    parser.add_argument("set", type=Path)
    parser.add_argument("--base-url", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--item-count", type=int, default=24)
    parser.add_argument("--mark-count", type=int, default=12)
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY", help="a new directory to keep the site in")
    options, grade_options = parser.parse_known_args()
    graded_set = GradedSet.load(options.set)
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = (options.keep or Path(temporary_directory)).resolve()
        directory.mkdir(exist_ok=not options.keep)
        items_path, results_path, site = (
            directory / "items.jsonl",
            directory / "results.jsonl",
            Site(directory),
        )
        write_items(graded_set, items_path, options.item_count, options.mark_count)
        arguments = ["grade", items_path, "--rubric", options.set / "rubric.toml", "--out", results_path]
        arguments += ["--base-url", options.base_url, "--model", options.model, *grade_options]
        timing = time_command(site, arguments, results_path)
        rows = describe_timing(timing) | describe_calls(site) | describe_results(graded_set, results_path)
    print("| Measure | Result |\n|---|---|")
    for name, value in rows.items():
        print(f"| {name} | {value} |")


if __name__ == "__main__":
    main()
