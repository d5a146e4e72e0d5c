"""Pieces of the flags' sentences."""

from dataclasses import dataclass

from predictions.flags.base import Summary
from predictions.rubric import Criterion, Rubric, short_number


@dataclass(frozen=True)
class Part:
    """The total or one counted criterion of a summary. `name` is None when it stands for the whole item."""

    name: str | None
    criterion: Criterion | None
    summary: Summary

    def label(self, score: float) -> str:
        return self.criterion.label(score) if self.criterion else short_number(score)

    def sentence(self, text: str) -> str:
        return f"{self.name}: {text}" if self.name else text[0].upper() + text[1:]


def counted_parts(rubric: Rubric, summary: Summary) -> list[Part]:
    return [
        Part(
            criterion.name if len(rubric.criteria) > 1 else None,
            criterion,
            summary["criteria"][criterion.name],
        )
        for criterion in rubric.criteria
        if criterion.weight
    ]


def whole(rubric: Rubric, summary: Summary) -> Part:
    """The total, or the one counted criterion, which has names for its levels."""
    parts = counted_parts(rubric, summary)
    return parts[0] if len(parts) == 1 else Part(None, None, summary)
