"""What an import did, and how it tells of its progress."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from grader.formatting import counted
from grader.intake.errors import quoted

# The stage in words, how many are done, and of how many (0 while that is unknown).
OnProgress = Callable[[str, int, int], None]
SIGN = "A positive score means that A is better; a negative one, that B is."


def silently(stage: str, done: int, total: int) -> None:
    """For callers that show no progress."""


@dataclass
class Report:
    # What the file holds, new or not: its items' keys, and the criteria marked for each.
    keys: set[str] = field(default_factory=set)
    marked: dict[str, set[str]] = field(default_factory=dict)
    added: int = 0
    # Keys whose text changed, and those of them where a person must first accept the new version.
    replaced: set[str] = field(default_factory=set)
    waiting: set[str] = field(default_factory=set)
    held: int = 0
    left_out: int = 0
    marks: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def unchanged(self) -> int:
        return len(self.keys) - self.added - len(self.replaced)

    @property
    def summary(self) -> str:
        parts = [
            self.added and f"{counted(self.added, 'item')} added",
            self.replaced and f"{len(self.replaced):,} with a new version",
            self.unchanged and f"{self.unchanged:,} already here",
            self.marks and f"{counted(self.marks, 'mark')} imported",
        ]
        return (", ".join(part for part in parts if part) or "Nothing was added") + "."

    def lines(self) -> list[str]:
        lines = [self.summary]
        if self.held:
            lines.append(f"{counted(self.held, 'item')} cannot be scored until someone has a look.")
        if self.left_out:
            lines.append(f"{counted(self.left_out, 'item')} left out, as the class list asks.")
        if self.waiting:
            lines.append(
                f"{counted(len(self.waiting), 'new version')} waiting: the earlier work and grade stand."
            )
        return lines + self.notes

    def __str__(self) -> str:
        return "\n".join(self.lines())


def listed(values: Sequence[str], most: int = 10) -> str:
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(quoted(value, 60) for value in values[:most]) + rest
