"""Which guidance a project's next run uses."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from grader.accounts.models import User
from grader.projects.models import Project
from grader.runs.models import PromptVersion

Origin = PromptVersion.Origin


def adopted(project: Project) -> PromptVersion | None:
    """Learned guidance lapses when the rubric changes. What a person chose does not."""
    latest = project.prompt_versions.exclude(adopted_at=None).order_by("adopted_at", "pk").last()
    if latest and latest.origin == Origin.LEARNED and latest.rubric_fingerprint != project.rubric.fingerprint:
        return None
    return latest


def current_guidance(project: Project) -> str:
    version = adopted(project)
    return version.guidance if version else ""


@transaction.atomic
def adopt_guidance(
    project: Project,
    guidance: str,
    origin: str,
    *,
    author: User | None = None,
    parent: PromptVersion | None = None,
) -> PromptVersion:
    """Runs use it as it is, and search for better only when a person asks."""
    parent = parent or adopted(project)
    # An edit keeps something of what the marks taught.
    shaped: Sequence[int] = parent.shaped if parent and guidance and origin == Origin.EDITED else []
    return project.prompt_versions.create(
        origin=origin,
        parent=parent,
        author=author,
        rubric_fingerprint=project.rubric.fingerprint,
        shaped=shaped,
        adopted_at=timezone.now(),
        guidance=guidance,
    )


def carry_over(project: Project) -> None:
    """Give a project that reuses another's rubric its guidance too, once."""
    if project.follows and not project.prompt_versions.exists():
        guidance = current_guidance(project.follows)
        if guidance:
            adopt_guidance(project, guidance, Origin.REUSED)
