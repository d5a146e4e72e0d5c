import errno
import logging
import socket
import threading
from contextlib import ExitStack, suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import connection
from filelock import FileLock, Timeout

from grader.accounts.links import first_account_path
from grader.jobs.apart import serving_pages
from grader.management.base import GraderCommand
from grader.management.web_server import web_server
from grader.migrating import migrate

logger = logging.getLogger(__name__)


class Command(GraderCommand):
    help = "Start the web app, with a worker in the same process."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument("--no-worker", action="store_true", help="leave the work to `grader worker`")

    def handle(self, *args: Any, port: int, host: str, no_worker: bool, **options: Any) -> None:
        with suppress(KeyboardInterrupt), ExitStack() as stack:
            stack.enter_context(_only_server())
            listener = stack.enter_context(_listen(host, port))
            migrate()
            server = web_server(listener)
            first = first_account_path()
            connection.close()
            self._welcome(host, listener.getsockname()[1], first)
            if first and settings.GRADER_SAMPLES:
                threading.Thread(target=_install_samples, name="samples", daemon=True).start()
            if not no_worker:
                from grader.runs.embedded import workers

                serving_pages.set()
                stack.enter_context(workers())
            server.run()

    def _welcome(self, host: str, port: int, first: str | None) -> None:
        name = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        site = settings.GRADER_URL or f"http://{name}:{port}"
        self.stdout.write(f"Grader is at {site}/ and keeps its data in {settings.GRADER_HOME}")
        if first:
            self.stdout.write(f"Create the first account with this one-time link:\n\n    {site}{first}\n")
        self.stdout.flush()


def _install_samples() -> None:
    try:
        from grader.samples import install_samples

        install_samples()
    except Exception:
        logger.exception("The sample projects could not be made.")
    finally:
        connection.close()


def _only_server() -> Any:
    try:
        return FileLock(settings.GRADER_HOME / "server.lock").acquire(timeout=0)
    except Timeout:
        raise CommandError(
            f"Grader is already serving the data folder {settings.GRADER_HOME}. "
            "Stop that server, or set GRADER_HOME to another folder."
        ) from None


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = (
            "is in use" if getattr(error, "errno", None) == errno.EADDRINUSE else f"cannot be used ({error})"
        )
        raise CommandError(f"Port {port} on {host} {cause}. Choose another with --port.") from None
