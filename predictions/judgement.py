"""What a judge said about one piece of work, once its reply has been read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Judgement:
    """Everything is keyed by criterion name.

    A criterion has one score, or two where the judge also located something: its own fraction, then
    the position of its quote. For a comparison, positive means that A is better whichever answer the
    judge saw first. Every quote is an exact part of the work.
    """

    scores: dict[str, list[float]]
    reasons: dict[str, str] = field(default_factory=dict)
    quotes: dict[str, str] = field(default_factory=dict)
    # Addressed to the student.
    feedback: str = ""
    # Addressed to the teacher: something in the work suggests that its writer may need help.
    concern: str = ""
    # The passage that supports the concern. A stored judgement may have a concern without one.
    concern_quote: str = ""

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(**data)
