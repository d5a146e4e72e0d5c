"""Scoring a project with a frozen grader, and noticing when its judge is not the one it was frozen with."""

from typing import Any

from django.db import transaction

from grader.accounts.models import User
from grader.exports.errors import ExportError
from grader.exports.frozen.file import Frozen, FrozenJudge
from grader.exports.frozen.freezing import present_judge, reader_version
from grader.exports.models import AppliedGrader
from grader.judges.choice import choose, needs_consent, offered_connections
from grader.judges.models import Choice, Source
from grader.projects.models import Project
from grader.projects.rubrics import create_project
from grader.runs import versions
from grader.runs.models import Standing


@transaction.atomic
def project_from(frozen: Frozen, owner: User, **fields: Any) -> Project:
    """A new, empty project that the frozen grader scores."""
    project = create_project(frozen.rubric, owner, **fields)
    apply_frozen(project, frozen)
    if frozen.judge.source == Source.CONNECTION:
        same_model = offered_connections(project, owner).filter(model=frozen.judge.model)
        # Choosing gives no consent: a run on a remote connection still waits for the owner's.
        if connection := min(same_model, key=lambda each: needs_consent(project, each), default=None):
            choose(project, connection)
    return project


@transaction.atomic
def apply_frozen(project: Project, frozen: Frozen) -> None:
    """From now on the project's marks are grades and checks, and teach it nothing."""
    _check_usable(project, frozen)
    standing = {"frozen_fit": frozen.fit_bytes, "method": frozen.method, "use_encoder": bool(frozen.encoder)}
    Standing.objects.update_or_create(project=project, defaults=standing)
    applied = {
        "name": frozen.name,
        "guidance": frozen.guidance,
        "judge": frozen.judge.model_dump(mode="json"),
    }
    AppliedGrader.objects.update_or_create(
        project=project, defaults={**applied, "rubric_fingerprint": frozen.rubric.fingerprint}
    )
    if not versions.adopted(project) or versions.current_guidance(project) != frozen.guidance:
        versions.adopt_guidance(project, frozen.guidance, versions.Origin.FROZEN)
    if frozen.judge.source != Source.CONNECTION and not Choice.objects.filter(project=project).exists():
        choose(project, frozen.judge.source)
    project.boundaries = [boundary.model_dump() for boundary in frozen.boundaries]
    project.save(update_fields=["boundaries"])
    project.touch()


@transaction.atomic
def release(project: Project) -> None:
    """Go back to learning from the project's own marks."""
    AppliedGrader.objects.filter(project=project).delete()
    Standing.objects.filter(project=project).update(frozen_fit=None)
    project.touch()


def model_warning(project: Project) -> str | None:
    """Why a frozen grader's scores here cannot be compared with those it gave before, if they cannot."""
    applied = AppliedGrader.objects.filter(project=project).first()
    if applied is None:
        return None
    if applied.rubric_fingerprint != project.rubric.fingerprint:
        return f"The rubric was edited, so “{applied.name}” no longer scores this project."
    then, now = FrozenJudge.model_validate(applied.judge), present_judge(project)
    others = [model for model in now.reported_models if model not in then.reported_models]
    # The same model may go by another name on another server, and then its replies tell.
    vouched_for = now.reported_models and not others
    if then.reported_models and others:
        change = f"with {', '.join(then.reported_models)}, but the server now reports {', '.join(others)}"
    elif now.label != then.label and not vouched_for:
        change = f"with {then.label}, but this project uses {now.label}"
    elif versions.current_guidance(project) != applied.guidance:
        change = "with other guidance than this project now has"
    else:
        return None
    return f"“{applied.name}” was calibrated {change}. Its scores may have shifted: check them with an audit."


def _check_usable(project: Project, frozen: Frozen) -> None:
    from grader.runs.reading import encoder_name

    if frozen.rubric.fingerprint != project.rubric.fingerprint:
        raise ExportError(f"“{frozen.name}” was frozen with another rubric than this project's.")
    if frozen.encoder not in ("", encoder_name()):
        raise ExportError(
            f"“{frozen.name}” reads work with {frozen.encoder}, and this site with {encoder_name()}. "
            "Set GRADER_ENCODER to the first."
        )
    if frozen.reader != reader_version():
        raise ExportError(
            f"“{frozen.name}” comes from a release that measured texts differently. Freeze it again."
        )
