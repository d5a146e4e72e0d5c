"""A PostgreSQL and a Redis of one's own, on free ports and in temporary folders."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.support.waiting import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def postgresql_folder():
    """Debian keeps the server's programs off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(program).resolve().parent for program in found if program), None)


def missing_programs():
    present = {"PostgreSQL's initdb": postgresql_folder(), "redis-server": shutil.which("redis-server")}
    return [name for name, found in present.items() if not found]


class Service:
    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="grader-service-")), free_port()
        self.process = None
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process:
            self.crash()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        self.process = subprocess.Popen(self.command(), **self.options())

        def is_up():
            assert self.process.poll() is None, f"{type(self).__name__} did not start"
            return self.answers()

        wait_until(is_up)

    def options(self):
        return {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class PostgreSQL(Service):
    @property
    def url(self):
        return f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def options(self):
        # It refuses to run as root.
        return super().options() | ({"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {})

    def prepare(self):
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
        arguments = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"]
        subprocess.run([postgresql_folder() / "initdb", *arguments], check=True, **self.options())

    def command(self):
        return [
            postgresql_folder() / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
        ]

    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True

    def crash(self):
        """An immediate shutdown: no checkpoint, so the next start has to recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


class Redis(Service):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        try:
            socket.create_connection(("127.0.0.1", self.port)).close()
        except OSError:
            return False
        return True

    def flush(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()

    def crash(self):
        self.process.kill()
        self.process.wait()
