"""python -m benchmarks.throughput [--dspy PYTHON] [--only rate|concurrency|recovery] [--delay SECONDS]

PYTHON is the interpreter of an environment that holds `dspy[litellm]`. The model server is a process of its
own and does the timing, from the first request to the last reply. Grader's clock runs on until the last
result is in the database, and its plain reading and draft fits compete with its calls, as in real use.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import httpx2

from benchmarks.throughput.essays import essays
from tests.support.model_server import MODEL
from tests.support.services import PostgreSQL, Redis
from tests.support.site import Site
from tests.support.waiting import wait_until

CALLS, AT_ONCE, DELAY = 2000, 64, 0.2
WIDE_CALLS, WIDE_AT_ONCE, WIDE_DELAY = 5120, 256, 2
DSPY_REPLY = "<plan>\nA scripted plan.\n</plan>\n\n<ideas>\n3\n</ideas>\n\n<style>\n2\n</style>"

Stats = dict[str, Any]


@contextmanager
def model_server(delay: float, *options: str) -> Iterator[str]:
    command = [sys.executable, "-m", "tests.support.model_server", "--delay", str(delay), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def stats_of(url: str) -> Stats:
    return httpx2.get(f"{url}/stats", trust_env=False).json()


def with_grader(workers: int, calls: int, at_once: int, delay: float, *, kill: bool = False) -> Stats:
    """With no separate workers, one `grader serve` on SQLite."""
    with ExitStack() as stack:
        services = [stack.enter_context(kind()) for kind in (PostgreSQL, Redis)] if workers else []
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        site = stack.enter_context(Site(folder, *services, GRADER_SECRET_KEY="shared-by-the-benchmark"))
        url = stack.enter_context(model_server(delay))
        site.run("migrate")
        start = site.worker if workers else site.serve
        processes = [start() for _ in range(workers or 1)]
        call = f"start_project({url!r}, {calls}, {at_once})"
        site.python(f"from benchmarks.throughput.essays import start_project; {call}")
        if kill:
            wait_until(lambda: stats_of(url)["calls"] > calls / 4)
            processes[0].kill()
            start()
        # No run can end sooner, and looking would take CPU from it.
        time.sleep(max(calls / at_once * delay - 1, 0))
        stored = "SELECT COUNT(*) FROM runs_call WHERE state = 'done'"
        wait_until(lambda: site.value(stored) == calls)
        stored_at = time.monotonic()
        stats = stats_of(url)
        assert kill or stats["calls"] == calls, "a call was repeated"
        return stats | {"seconds": stored_at - min(began for began, _ in stats["spans"])}


def with_dspy(python: str, delay: float, cache: bool) -> tuple[str, Stats]:
    script = str(Path(__file__).with_name("with_dspy.py"))
    with model_server(delay, "--reply", DSPY_REPLY) as url, tempfile.TemporaryDirectory() as folder:
        version = subprocess.run(
            [python, script, url, MODEL, str(AT_ONCE), str(cache)],
            input=json.dumps(essays(CALLS)),
            # It would otherwise fetch a price list.
            env=os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "DSPY_CACHEDIR": folder},
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout.split()[-1]
        return version, stats_of(url)


def rates(dspy: str | None, delay: float) -> None:
    ceiling = f" (at most {AT_ONCE / delay:.0f} a second)" if delay else ""
    print(f"{CALLS:,} calls, {delay * 1000:.0f} ms replies, {AT_ONCE} at once{ceiling}")
    theirs = None
    for name, cache in [("nothing stored", False), ("its default disk cache", True)] if dspy else []:
        version, stats = with_dspy(str(dspy), delay, cache)
        theirs = stats["calls"] / stats["seconds"]
        print(f"  DSPy {version}, {name}: {theirs:.0f} calls/s", flush=True)
    for name, workers in [("SQLite, one process", 0), ("PostgreSQL and Redis, one worker", 1)]:
        stats = with_grader(workers, CALLS, AT_ONCE, delay)
        rate = stats["calls"] / stats["seconds"]
        beside = f", {rate / theirs:.2f}x DSPy with its cache" if theirs else ""
        print(f"  Grader, {name}: {rate:.0f} calls/s{beside}; at most {stats['peak']} at once", flush=True)


def concurrency() -> None:
    print(f"{WIDE_CALLS:,} calls, {WIDE_DELAY} s replies, {WIDE_AT_ONCE} at once")
    for name, workers in [("SQLite, one process", 0), ("PostgreSQL and Redis, three workers", 3)]:
        stats = with_grader(workers, WIDE_CALLS, WIDE_AT_ONCE, WIDE_DELAY)
        share = stats["busy_seconds"] / stats["seconds"] / WIDE_AT_ONCE
        print(f"  Grader, {name}: {share:.1%} in use; at most {stats['peak']} at once", flush=True)


def recovery() -> None:
    print("The only worker is killed with signal 9 and started again")
    for name, workers in [("SQLite", 0), ("PostgreSQL and Redis", 1)]:
        stats = with_grader(workers, CALLS, AT_ONCE, DELAY, kill=True)
        gap = max(
            later - earlier for earlier, later in pairwise(sorted(began for began, _ in stats["spans"]))
        )
        print(
            f"  {name}: calls go on after {gap:.1f} s, and {stats['calls'] - CALLS} are repeated", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--dspy", metavar="PYTHON")
    parser.add_argument("--only", choices=["rate", "concurrency", "recovery"])
    parser.add_argument(
        "--delay", type=float, default=DELAY, help="seconds for a reply when measuring the rate"
    )
    options = parser.parse_args()
    if options.only in (None, "rate"):
        rates(options.dspy, options.delay)
    if options.only in (None, "concurrency"):
        concurrency()
    if options.only in (None, "recovery"):
        recovery()
