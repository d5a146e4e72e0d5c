import os
import secrets
import socket
import threading
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from grader.jobs.apart import yield_to_pages
from grader.jobs.leases import DATABASE_AWAY
from grader.jobs.models import Heartbeat
from grader.jobs.worker import Worker
from grader.management.base import GraderCommand


class Command(GraderCommand):
    help = "Run a worker for a site on PostgreSQL and Redis."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--check", action="store_true", help="exit 0 if a worker is alive on this host")

    def handle(self, *args: Any, check: bool, **options: Any) -> None:
        host = socket.gethostname()
        if check:
            return _check(host)
        if connection.vendor == "sqlite" or not settings.REDIS_URL:
            raise CommandError(
                "A separate worker needs DATABASE_URL and REDIS_URL. `grader serve` has its own."
            )
        # A database that is away may come back, and the worker waits for it.
        with suppress(*DATABASE_AWAY):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                raise CommandError("The database is not up to date. Run `grader migrate` first.")
        yield_to_pages()
        worker = Worker(f"{host} {os.getpid()} {secrets.token_hex(4)}")
        with suppress(KeyboardInterrupt):
            worker.start()
            connection.close()
            self.stdout.write("The worker is ready.")
            self.stdout.flush()
            threading.Event().wait()
        worker.stop()
        return None


def _check(host: str) -> None:
    try:
        alive = Heartbeat.recent().filter(seat__startswith=f"{host} ").exists()
    except Error:
        raise CommandError("The database does not answer.") from None
    if not alive:
        raise CommandError("No worker is alive on this host.")
