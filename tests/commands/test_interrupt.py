"""Real processes are asked to stop while the judge hangs."""

import asyncio
import json
import signal
import subprocess
from collections import Counter
from contextlib import ExitStack

import pytest

from tests.support.model_calls import HANG
from tests.support.model_server import MODEL, ModelServer
from tests.support.services import PostgreSQL, Redis, missing_programs
from tests.support.site import ROOT, Site
from tests.support.waiting import wait_until

pytestmark = pytest.mark.own_stack

SAMPLE = ROOT / "grader/samples/class"
START = """
from grader.runs.control import start_run
from tests.support.factories import make_project
from tests.support.runs import add_essays, connect

project = make_project()
connect(project, "{url}", deadline_seconds=3000)
add_essays(project, 6)
start_run(project, None, use_encoder=False)
"""
needs_services = pytest.mark.skipif(missing_programs(), reason=f"needs {' and '.join(missing_programs())}")


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A shell's background job ignores Ctrl-C, and would pass that on."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def build_arguments(server, output_path):
    files = [SAMPLE / "items.jsonl", "--rubric", SAMPLE / "rubric.toml", "--out", output_path]
    return ["grade", *files, "--base-url", server.url, "--model", MODEL, "--no-encoder"]


def count_scored(results_path):
    return sum(json.loads(line)["score"] is not None for line in results_path.read_text().splitlines())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_a_command_pauses_its_run_and_does_not_wait_for_a_hung_call(tmp_path, stop):
    with ModelServer(lambda call: HANG) as server, Site(tmp_path) as site:
        command = site._command(build_arguments(server, tmp_path / "out.csv"))
        process = subprocess.Popen(command, env=site.environment, stderr=subprocess.DEVNULL)
        site.processes.append(process)
        wait_until(lambda: server.calls)
        process.send_signal(stop)
        assert process.wait(timeout=120) == 130
        assert site.value("SELECT state FROM runs_run") == "paused"


def test_stopping_a_command_writes_the_scores_so_far(tmp_path):
    output_path = tmp_path / "out.jsonl"
    with ModelServer(lambda call: HANG if call.number > 25 else None) as server, Site(tmp_path) as site:
        process = site._start(build_arguments(server, output_path), ready="40 items")
        wait_until(lambda: site.value("SELECT COUNT(*) FROM runs_call WHERE state = 'done'") == 25)
        process.send_signal(signal.SIGINT)

        assert process.wait(timeout=120) == 130
    results = [json.loads(line) for line in output_path.read_text().splitlines()]
    assert Counter(result.get("error") for result in results) == {None: 25, "Not scored yet.": 15}
    assert f"The results so far are in {output_path}" in site.logs()
    assert "Warning:" not in site.logs()


def test_stopping_a_command_also_writes_the_calls_that_were_in_flight(tmp_path):
    output_path = tmp_path / "out.jsonl"

    async def answer_once_written(call):
        while not output_path.exists():
            await asyncio.sleep(0.05)

    with ModelServer(answer_once_written) as server, Site(tmp_path) as site:
        process = site._start(build_arguments(server, output_path), ready="40 items")
        wait_until(lambda: len(server.calls) == 8)
        process.send_signal(signal.SIGINT)

        assert process.wait(timeout=120) == 130
    assert count_scored(output_path) == len(server.calls) == 8


def test_drafts_are_written_before_the_search_and_drafts_only_finishes_with_no_call(tmp_path):
    output_path = tmp_path / "out.jsonl"
    with ModelServer(lambda call: HANG if call.is_reflection else None) as server, Site(tmp_path) as site:
        process = site._start(build_arguments(server, output_path), ready="40 items")
        wait_until(lambda: "To skip it, press Ctrl-C" in site.logs() and len(server.calls) == 41)
        assert count_scored(output_path) == 40
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=120) == 130
        output_path.unlink()

        site.run(*build_arguments(server, output_path), "--drafts-only")

        assert (count_scored(output_path), len(server.calls)) == (40, 41)
        assert site.rows("SELECT state FROM runs_run") == [("done",)]


@pytest.mark.parametrize(
    ("command", "stop"),
    [("serve", signal.SIGINT), pytest.param("worker", signal.SIGTERM, marks=needs_services)],
)
def test_stopping_leaves_a_hung_call_for_the_next_start_and_keeps_the_rest(tmp_path, command, stop):
    with ExitStack() as stack:
        services = [stack.enter_context(each()) for each in (PostgreSQL, Redis) if command == "worker"]
        server = stack.enter_context(ModelServer(lambda call: HANG if call.number == 1 else None))
        site = stack.enter_context(Site(tmp_path, *services, GRADER_SECRET_KEY="shared-by-the-test"))
        site.run("migrate")
        site.python(START.format(url=server.url))
        process = getattr(site, command)()
        wait_until(lambda: len(server.calls) == 6)

        process.send_signal(stop)

        assert process.wait(timeout=120) == 0
        if command == "serve":
            # As when a person moves the stopped site by copying its one file.
            for log in (tmp_path / "home").glob("grader.sqlite3-*"):
                log.unlink()
        assert site.value("SELECT COUNT(*) FROM runs_call WHERE state = 'done'") == 5
        assert site.value("SELECT COUNT(*) FROM jobs_job WHERE state = 'running'") == 0
        getattr(site, command)()
        wait_until(lambda: site.value("SELECT state FROM runs_run") == "done")
        assert len(server.calls) == 7
        assert "Stopping within" in site.logs() and "Traceback" not in site.logs()
