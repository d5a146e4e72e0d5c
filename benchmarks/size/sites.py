"""Sites of real `grader` processes. One that takes long to build is built once, and then copied."""

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from benchmarks.size.people import Person
from tests.support.services import PostgreSQL, Redis
from tests.support.site import Site

STACKS = ("sqlite", "postgresql")
MEMORY_FIELDS = ("VmRSS", "VmHWM")


class SavedPostgreSQL(PostgreSQL):
    def __init__(self, saved: Path | None) -> None:
        self.saved = saved

    def prepare(self) -> None:
        if self.saved is None:
            return super().prepare()
        return _copy(self.saved / "postgresql", self.folder)


class TimedSite(Site):
    def enrol(self) -> None:
        people = self.python("from benchmarks.size.people import enrol; enrol()")
        (self.folder / "home" / "people.json").write_text(people)

    def start(self) -> list[Person]:
        url = self.serve(*["--no-worker"] * bool(self.database)).url
        if self.database:
            self.worker()
        return self.people(url)

    def people(self, url: str) -> list[Person]:
        """The administrator, and then the reviewers."""
        return [Person(url, *each) for each in json.loads((self.folder / "home" / "people.json").read_text())]

    def megabytes(self) -> float:
        """What its processes and their children hold now, or the most that one has held if that is more."""
        statuses = "".join(_statuses(process.pid) for process in self.processes)
        now, most = ([int(kb) for kb in re.findall(rf"{name}:\s*(\d+)", statuses)] for name in MEMORY_FIELDS)
        return max([sum(now), *most]) * 1024 / 1e6

    def command(self, *arguments: object, exits: int = 0) -> None:
        """As `run`, but its memory counts while it lasts."""
        log = self.folder / "command.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                self._command(arguments), env=self.environment, stdout=output, stderr=output
            )
        self.processes.append(process)
        code = process.wait()
        self.processes.remove(process)
        assert code == exits, log.read_text()[-2000:]

    def save(self, saved: Path) -> None:
        partial = saved.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        if self.database:
            self.database.process.terminate()
            self.database.process.wait()
            _copy(self.database.folder, partial / "postgresql")
        _copy(self.folder / "home", partial / "home")
        shutil.rmtree(saved, ignore_errors=True)
        partial.rename(saved)


@contextmanager
def opened(stack: str, saved: Path | None = None) -> Iterator[TimedSite]:
    """A copy of the saved site, or one with nothing in it."""
    with ExitStack() as exits:
        folder, services = Path(exits.enter_context(tempfile.TemporaryDirectory())), []
        if stack == "postgresql":
            services = [exits.enter_context(each) for each in (SavedPostgreSQL(saved), Redis())]
        if saved:
            _copy(saved / "home", folder / "home")
        site = exits.enter_context(TimedSite(folder, *services))
        try:
            yield site
        finally:
            assert "Traceback" not in site.logs(), site.logs()


def _statuses(pid: int) -> str:
    """A thread or a process may end at any moment."""
    process, found = Path(f"/proc/{pid}"), []
    with suppress(OSError):
        found.append((process / "status").read_text())
        for thread in (process / "task").iterdir():
            with suppress(OSError):
                found += (_statuses(int(child)) for child in (thread / "children").read_text().split())
    return "".join(found)


def _copy(source: Path, target: Path) -> None:
    # Unlike shutil, cp keeps the owner, which PostgreSQL insists on.
    subprocess.run(["cp", "-a", f"{source}/.", target], check=True)
