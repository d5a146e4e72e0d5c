"""What intake says when it cannot use a file."""

from collections.abc import Sequence

SHOWN_PROBLEMS = 10


class IntakeError(ValueError):
    """The message names the place and the cause, for the person who brought the file."""

    def __init__(self, summary: str, problems: Sequence[str] = ()) -> None:
        super().__init__("\n".join([summary, *problems]))
        self.summary = summary
        self.problems = list(problems)


class Problems:
    """Collects faulty rows, so that a person can mend several before trying again."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.found: list[str] = []

    def add(self, place: str, cause: object) -> None:
        self.found.append(f"{place}: {cause}")
        if len(self.found) == SHOWN_PROBLEMS:
            self.found.append("Later rows were not checked.")
            self.raise_any()

    def raise_any(self) -> None:
        if self.found:
            raise IntakeError(f"Nothing was imported from {self.source}.", self.found)


def quoted(value: object, length: int = 40) -> str:
    """A user's value, short enough to sit in a message."""
    text = " ".join(str(value)[: length * 4].split())
    return f"“{text[:length]}…”" if len(text) > length else f"“{text}”"
