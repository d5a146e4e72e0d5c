"""The `grader` program. Its commands are Django management commands."""

import os
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module

from grader import __version__
from grader.disk import FULL_DISK, is_disk_full
from grader.logs import DiscreetFormatter

INTERRUPTED = 130

# Written out here because asking Django for it would load every app first.
HELP = """\
usage: grader COMMAND [options]

  serve            start the web app, with a worker in the same process
  grade            score a file of items against a rubric
  compare          say whether system B's answers are better than A's
  worker           run a worker for a site on PostgreSQL and Redis
  backup           write the whole site to one file
  restore          read a backup into an empty site
  reset_password   print a one-time link that sets a person's password

`grader COMMAND --help` lists a command's options. Django's commands, such as
`migrate` and `check --deploy`, work too."""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"], ["help"]):
        print(HELP)
        return
    if sys.argv[1:] in (["--version"], ["version"]):
        print(f"grader {__version__}")
        return
    # Being asked to end is Ctrl-C by another name: a command gets to store what it has.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    code = _run_command()
    if threading.active_count() > 1:
        # A worker has stopped, storing what it had and handing back the rest. Python would still wait
        # for the threads that it gave up on: a hung call, a download, a refit.
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        os._exit(code)
    sys.exit(code)


def _run_command() -> int:
    os.environ["DJANGO_SETTINGS_MODULE"] = "grader.settings"
    try:
        from django.core.management import execute_from_command_line
        from tqdm import tqdm

        # tqdm's default lock is a multiprocessing semaphore, which Python reports as leaked after `os._exit`.
        tqdm.set_lock(threading.RLock())

        # Django would hide a fault in the settings behind "unknown command".
        import_module("grader.settings")
        command = "reset_password" if sys.argv[1] == "reset-password" else sys.argv[1]
        execute_from_command_line(["grader", command, *sys.argv[2:]])
    except SystemExit as stop:
        if isinstance(stop.code, str):
            raise
        return stop.code or 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        print(FULL_DISK if is_disk_full(error) else _described(error), file=sys.stderr)
        # Python's own exit code is 1, which `compare` uses for a regression.
        return 2
    return 0


def _described(error: Exception) -> str:
    """A fault of the machine gets a sentence; a fault of ours, where it happened."""
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    if isinstance(error, OSError | OperationalError | ImproperlyConfigured):
        return f"Grader cannot go on: {error}"
    return DiscreetFormatter().formatException((type(error), error, error.__traceback__))
