"""Real processes are killed during a run of 2,000 calls."""

import asyncio
import time
from collections import Counter

import pytest

from tests.support.model_server import ModelServer
from tests.support.services import PostgreSQL, Redis, missing_programs
from tests.support.site import Site
from tests.support.waiting import wait_until

pytestmark = pytest.mark.own_stack

CALLS = 2000
AT_ONCE = 32
START = """
from grader.runs.control import start_run
from tests.support.factories import make_project
from tests.support.runs import add_essays, connect

project = make_project()
connect(project, "{url}", concurrency={at_once})
add_essays(project, {calls})
start_run(project, None, use_encoder=False)
"""


class Trial:
    """The judge answers only as many calls as it is allowed, so that every fault meets a run in full flow."""

    def __init__(self, site, calls=CALLS):
        self.calls = calls
        self.site, self.allowed, self.in_flight_at_a_kill = site, 0, Counter()
        self.server = ModelServer(self._held_back)

    def __enter__(self):
        self.server.start()
        self.site.run("migrate")
        self.site.python(START.format(url=self.server.url, at_once=AT_ONCE, calls=self.calls))
        return self

    def __exit__(self, *_):
        self.server.stop()

    async def _held_back(self, call):
        while call.number > self.allowed:
            await asyncio.sleep(0.02)

    def go_on(self, calls):
        """Returns once calls are being answered and stored, with a good many still to come."""
        self.allowed = len(self.server.calls) + calls
        wait_until(lambda: len(self.server.calls) > self.allowed - calls // 2)

    def kill(self, process):
        process.kill()
        process.wait()
        claimed = "SELECT item_id FROM runs_call WHERE state = 'running'"
        running = f"SELECT key FROM projects_item WHERE id IN ({claimed})"
        self.in_flight_at_a_kill.update(key for (key,) in self.site.rows(running))

    def finish(self):
        self.allowed = 10 * CALLS
        wait_until(lambda: self.site.value("SELECT state FROM runs_run") != "running")
        site = self.site
        assert site.rows("SELECT state, reason FROM runs_run") == [("done", "")]
        stored = "SELECT state, COUNT(*), COUNT(DISTINCT item_id), MIN(LENGTH(judgement_json)) > 0"
        assert site.rows(f"{stored} FROM runs_call GROUP BY state") == [
            ("done", self.calls, self.calls, True)
        ]
        shown = "SELECT COUNT(score) FROM runs_prediction WHERE fit_id IN (SELECT fit_id FROM runs_standing)"
        assert site.value(shown) == self.calls
        made = Counter(f"e{call.text.split()[1]}" for call in self.server.calls)
        repeats = made - Counter(set(made))
        assert repeats <= self.in_flight_at_a_kill
        assert "uniforms" not in site.logs()
        return repeats.total()


def test_a_run_on_sqlite_outlives_its_process_being_killed(tmp_path):
    with Site(tmp_path) as site, Trial(site) as trial:
        for _ in range(3):
            server = site.serve()
            trial.go_on(500)
            trial.kill(server)
        site.serve()

        assert 0 < trial.finish() <= 3 * AT_ONCE


def test_a_server_that_is_asked_to_stop_repeats_no_call(tmp_path):
    with Site(tmp_path) as site, Trial(site, calls=300) as trial:
        server = site.serve()
        trial.go_on(100)
        server.terminate()
        trial.allowed = 10 * CALLS
        assert server.wait() == 0
        site.serve()

        assert trial.finish() == 0


@pytest.mark.skipif(missing_programs(), reason=f"needs {' and '.join(missing_programs())}")
def test_a_run_on_many_machines_outlives_the_loss_of_redis_postgresql_and_a_worker(tmp_path):
    with (
        PostgreSQL() as database,
        Redis() as broker,
        Site(tmp_path, database, broker, GRADER_SECRET_KEY="shared-by-the-test") as site,
        Trial(site) as trial,
    ):
        workers = [site.worker(), site.worker()]
        assert site.run("worker", "--check").returncode == 0
        trial.go_on(300)
        broker.flush()
        trial.go_on(300)
        broker.crash()
        trial.go_on(300)
        broker.start()
        trial.go_on(300)
        database.crash()
        # Replies arrive while there is nowhere to store them.
        trial.allowed += AT_ONCE
        time.sleep(1)
        database.start()
        trial.go_on(300)
        seat = site.value("SELECT seat FROM jobs_job WHERE name = 'runs.calls'")
        trial.kill(next(worker for worker in workers if f" {worker.pid} " in seat))

        assert 0 < trial.finish() <= AT_ONCE
