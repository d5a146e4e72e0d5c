"""What the server showed a person, signed, so that their save is judged against it and cannot misstate it."""

import hashlib
from dataclasses import asdict, dataclass, field
from typing import Self

from django.core import signing
from django.utils.crypto import salted_hmac

from grader.accounts.models import User
from grader.projects.models import Project


@dataclass(frozen=True)
class Ticket:
    item_id: int
    pile: str
    chosen: str
    work_digest: str
    rubric: str
    grade_id: int | None
    second_opinion: bool = False
    suggestion: dict[str, float] = field(default_factory=dict)
    # Digests of the feedback in the box (None: there was no box) and of the stored feedback.
    feedback_shown: str | None = None
    feedback_stored: str = ""
    feedback_for: list[float | None] = field(default_factory=list)

    def signed(self, project: Project, user: User) -> str:
        return signing.dumps(asdict(self), salt=f"ticket {project.pk} {user.pk}")

    @classmethod
    def read(cls, signed: str, project: Project, user: User) -> Self:
        return cls(**signing.loads(signed, salt=f"ticket {project.pk} {user.pk}"))


def sides_swapped(item_id: int, user: User) -> bool:
    """The same after a reload, different between people, and not to be worked out from the page."""
    return salted_hmac("sides", f"{item_id} {user.pk}", algorithm="sha256").digest()[0] % 2 == 1


def words_digest(text: str) -> str:
    """Browsers change line endings, which is no edit."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16]
