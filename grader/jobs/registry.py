"""The handlers and sweeps that apps register in their `handlers` module, which only workers import."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.utils.module_loading import autodiscover_modules

Handler = Callable[..., Any]
Sweep = Callable[[], None]

_handlers: dict[str, Handler] = {}
_sweeps: list[Sweep] = []


class JobError(Exception):
    """Raised by a handler to fail its job for good. The message is shown to people."""


class Later(Exception):
    """Raised by a handler to give up its place and run again after a while."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds


class Interrupted(BaseException):
    """The worker is stopping, or the job is no longer its own. No handler's `except Exception` hides this."""


def handler(name: str) -> Callable[[Handler], Handler]:
    """The function is called with a `Lease` and the job's arguments; what it returns is the job's result."""

    def register(function: Handler) -> Handler:
        _handlers[name] = function
        return function

    return register


def sweep(function: Sweep) -> Sweep:
    """Every worker's timer calls the function about twice a second, so it must be quick."""
    _sweeps.append(function)
    return function


def handler_named(name: str) -> Handler:
    _discover()
    return _handlers[name]


def sweeps() -> list[Sweep]:
    _discover()
    return _sweeps


@cache
def _discover() -> None:
    autodiscover_modules("handlers")
