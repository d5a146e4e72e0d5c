"""Keeping how a project scores at this moment, under a name."""

import base64
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from grader.digests import short_digest
from grader.exports.errors import ExportError
from grader.exports.frozen.file import Frozen, FrozenJudge
from grader.exports.models import FrozenGrader
from grader.judges.choice import choice_for
from grader.judges.interface import JudgeError
from grader.projects.models import Project
from grader.runs import rollouts
from grader.runs.control import unfinished_run
from grader.runs.estimates import is_outdated
from grader.runs.judging import judging_for
from grader.runs.models import Standing, StoredFit
from grader.runs.results import current_fit, is_stale


@transaction.atomic
def freeze(project: Project, name: str) -> FrozenGrader:
    """Freezing the same state under the same name again gives the version that is there."""
    project.lock()
    project = Project.objects.get(pk=project.pk)
    stored = _settled_fit(project)
    frozen = _frozen(project, stored, name)
    version, _ = project.frozen_graders.get_or_create(
        name=name,
        defaults={
            "judge": frozen.judge.label,
            "marks": stored.report["marks"],
            "data": frozen.model_dump_json(indent=1, exclude_none=True).encode(),
        },
    )
    if (
        Frozen.model_validate_json(bytes(version.data)).model_copy(update={"frozen_at": frozen.frozen_at})
        != frozen
    ):
        raise ExportError(f"Another version is already called “{name}”. Choose a new name.")
    return version


def reader_version() -> str:
    from predictions.reading import RECIPE

    return short_digest(RECIPE)


def present_judge(project: Project) -> FrozenJudge:
    choice = choice_for(project)
    reported = sorted(filter(None, rollouts.reported_models(project)))[:100]
    return FrozenJudge(source=choice.source, model=choice.model_name, reported_models=reported)  # type: ignore[arg-type]


def _settled_fit(project: Project) -> StoredFit:
    stored = current_fit(project)
    if unfinished_run(project):
        raise ExportError("Let the run finish first.")
    if stored is None or not stored.report or is_stale(project, stored):
        raise ExportError("There is nothing to freeze until a run has scored the items with this rubric.")
    try:
        if is_outdated(project, judging_for(project), stored):
            raise ExportError("The model or the guidance has changed since the last run. Run again first.")
    except JudgeError as error:
        raise ExportError(str(error)) from None
    if stored.revision < project.revision:
        raise ExportError("The latest changes are still being learned. Try again in a moment.")
    return stored


def _frozen(project: Project, stored: StoredFit, name: str) -> Frozen:
    from grader.runs.distributions import loaded
    from grader.runs.reading import encoder_name, unread_ids

    standing = Standing.objects.get(project=project)
    run, prompt = rollouts.scoring_run(project), rollouts.current_prompt(project)
    fit = loaded(stored).frozen()
    if run and run.rollouts:
        # New items get as many rollouts as these had.
        fit = replace(fit, description={**fit.report(), "useful_rollouts": run.rollouts})
    # In a large project the encoder reads the unmarked work only if it helps.
    encoded = standing.use_encoder and not unread_ids(project, encoder=True)
    return Frozen(
        format="grader-frozen-1",
        name=name,
        frozen_at=timezone.now(),
        rubric=project.rubric,
        boundaries=project.boundaries,
        guidance=prompt.guidance if prompt else "",
        judge=present_judge(project),
        encoder=encoder_name() if encoded else "",
        reader=reader_version(),
        method=standing.method,  # type: ignore[arg-type]
        calibration=base64.b64encode(fit.to_bytes()).decode(),
    )
