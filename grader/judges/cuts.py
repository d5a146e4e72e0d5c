"""Notices when a server shortens a prompt without saying so, as Ollama does.

An estimate of tokens is too rough to convict on. So a count that looks wrong is checked by asking the
server to count a longer prompt: a count that does not grow is at the server's ceiling.
"""

import math
from collections.abc import Callable
from threading import Lock

from grader.judges.completions import Messages

# No server's context is smaller than this, so a smaller prompt is whole.
SMALLEST_CONTEXT = 500
PADDING = "Some words that only make this prompt longer. " * 12
PADDING_TOKENS = 96
# How far a count may wobble at the ceiling.
SLACK = 4


class CutDetector:
    def __init__(self) -> None:
        self._lock = Lock()
        self._counts_are_real: bool | None = None
        # By count, the estimates of the shortest prompt found cut and the longest found whole.
        self._cut_from: dict[int, int] = {}
        self._whole_up_to: dict[int, int] = {}
        # The lowest and highest share of its estimate that a whole prompt has counted.
        self._shares: tuple[float, float] | None = None
        self._largest = (0, 0)

    def is_cut(
        self, messages: Messages, estimate: int, counted: int, count: Callable[[Messages], int]
    ) -> bool:
        """`count` sends messages to the server and returns the prompt tokens that it reports."""
        share = counted / estimate
        if counted < SMALLEST_CONTEXT / 2 and self._shares is None and share < 0.5:
            # Not any server's context, but a stand-in from one that does not count.
            return False
        if self._looks_wrong(estimate, counted):
            with self._lock:
                if estimate >= self._cut_from.get(counted, math.inf):
                    return True
                if self._looks_wrong(estimate, counted) and self._is_ceiling(messages, counted, count):
                    self._cut_from[counted] = estimate
                    return True
                self._whole_up_to[counted] = max(estimate, self._whole_up_to.get(counted, 0))
        lowest, highest = self._shares or (share, share)
        self._shares = (min(lowest, share), max(highest, share))
        self._largest = max(self._largest, (counted, estimate))
        return False

    def _looks_wrong(self, estimate: int, counted: int) -> bool:
        if self._counts_are_real is False or estimate <= self._whole_up_to.get(counted, SMALLEST_CONTEXT):
            return False
        share = counted / estimate
        if self._shares and share > 0.995 * self._shares[1]:
            return False
        few = share < (0.85 * self._shares[0] if self._shares else 0.65)
        power_of_two = (
            abs(counted - 2 ** round(math.log2(counted))) <= SLACK and counted > 2 * SMALLEST_CONTEXT
        )
        stuck = counted == self._largest[0] and estimate > 1.05 * self._largest[1]
        return few or power_of_two or stuck or counted in self._cut_from

    def _is_ceiling(self, messages: Messages, counted: int, count: Callable[[Messages], int]) -> bool:
        # At the front, so that a server that leaves out its cached prefix counts all of it.
        longer = [{**messages[0], "content": PADDING + messages[0]["content"]}, *messages[1:]]
        if count(longer) > counted + PADDING_TOKENS / 2:
            return False
        if self._counts_are_real is None:
            self._counts_are_real = count([{"role": "user", "content": "Say OK."}]) != counted
        return self._counts_are_real
