"""A loopback judge in a process of its own, whose pace can be changed."""

import subprocess
import sys

from tests.support.services import free_port
from tests.support.site import ROOT


class Judge:
    def __init__(self, delay: float) -> None:
        self.port = free_port()
        self._start(delay)

    def __enter__(self) -> Judge:
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.kill()

    def restart(self, delay: float) -> None:
        self.__exit__()
        self._start(delay)

    def _start(self, delay: float) -> None:
        options = ["--port", str(self.port), "--delay", str(delay)]
        command = [sys.executable, "-m", "tests.support.model_server", *options]
        self.process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().strip()
