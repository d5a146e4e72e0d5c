"""A site run by real `grader` processes, and looked at from outside through its database."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg

from tests.support.waiting import wait_until

ROOT = Path(__file__).resolve().parents[2]


class Site:
    def __init__(self, folder, database=None, broker=None, **variables):
        self.folder, self.database, self.processes = Path(folder), database, []
        self.environment = {
            **os.environ,
            "PYTHONPATH": str(ROOT),
            "GRADER_HOME": str(self.folder / "home"),
            "GRADER_SAMPLES": "false",
            "GRADER_URL": "",
            "DATABASE_URL": database.url if database else "",
            "REDIS_URL": broker.url if broker else "",
            **variables,
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def run(self, *arguments, check=True):
        done = subprocess.run(self._command(arguments), env=self.environment, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def python(self, code):
        return self.run("shell", "--no-imports", "--command", code).stdout

    def serve(self, *options):
        process = self._start(["serve", "--port", "0", *options], ready="Grader is at")
        process.url = re.search(r"Grader is at (\S+)/", process.log.read_text())[1]
        return process

    def worker(self):
        # A folder of its own, as on another machine.
        return self._start(
            ["worker"], ready="ready", GRADER_HOME=str(self.folder / f"home-{len(self.processes)}")
        )

    def rows(self, sql):
        if self.database:
            connection = psycopg.connect(self.database.url)
        else:
            connection = sqlite3.connect(self.folder / "home" / "grader.sqlite3", timeout=60)
        with closing(connection):
            return connection.execute(sql).fetchall()

    def value(self, sql):
        return self.rows(sql)[0][0]

    def logs(self):
        return "".join(process.log.read_text() for process in self.processes)

    def _start(self, arguments, ready, **variables):
        log = self.folder / f"{len(self.processes)}-{arguments[0]}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                self._command(arguments), env=self.environment | variables, stdout=output, stderr=output
            )
        process.log = log
        self.processes.append(process)
        wait_until(lambda: ready in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        return process

    def _command(self, arguments):
        return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]
