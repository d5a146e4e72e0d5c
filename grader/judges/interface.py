"""All that the rest of Grader knows of a judge."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

from predictions.judgement import Judgement
from predictions.kinds import Work
from predictions.rubric import Rubric


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    # Part of `input_tokens`.
    cached_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.input_tokens + other.input_tokens,
            self.cached_tokens + other.cached_tokens,
            self.output_tokens + other.output_tokens,
        )


@dataclass(frozen=True)
class Reply:
    # What the model wrote. For a reflection, this is the answer.
    text: str
    # The model that the server says it used.
    model: str
    usage: Usage = field(default_factory=Usage)
    judgement: Judgement | None = None


class Action(StrEnum):
    # The same call may well work next time.
    RETRY = "retry"
    # No call will work until a person acts.
    PAUSE = "pause"
    # This call will never work.
    FAIL = "fail"


class JudgeError(Exception):
    """A call gave no usable answer. The message is for people, and holds no work and no key."""

    def __init__(
        self,
        message: str,
        action: Action,
        *,
        overloaded: bool = False,
        blameless: bool = False,
        retry_after: float | None = None,
        reply: Reply | None = None,
    ) -> None:
        super().__init__(message)
        self.action = action
        # The server may be busy: every worker should slow down.
        self.overloaded = overloaded or blameless
        # The server never looked at this item, so the attempt does not count against it.
        self.blameless = blameless
        self.retry_after = retry_after
        # An unusable reply that was paid for all the same.
        self.reply = reply


class DeadlineError(JudgeError):
    """The server accepted the call, and gave no whole reply within the connection's deadline."""


class Judge(Protocol):
    """Called from many threads at once. One method call gets one answer from the model."""

    # Changes with anything about the judge that its answers depend on.
    identity: str
    # Repeating a call gives the same answer, so further rollouts are waste.
    deterministic: bool
    # How many characters of brief a reflection can hold.
    reflection_chars: int

    def score(self, rubric: Rubric, guidance: str, work: Work, rollout: int, attempt: int = 0) -> Reply: ...

    def reflect(self, messages: list[dict[str, Any]], attempt: int = 0) -> Reply: ...
