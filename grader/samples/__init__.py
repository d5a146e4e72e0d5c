"""Model-written, model-labelled samples, graded for real like any other project."""

from pathlib import Path

from django.conf import settings
from django.db import transaction

from grader.accounts.models import User
from grader.intake.loading import load_items, read_rubric
from grader.projects.models import Project
from grader.projects.rubrics import create_project
from grader.runs.control import start_run

FOLDER = Path(__file__).parent
SAMPLES = ("class", "comparison")


@transaction.atomic
def install_samples() -> None:
    """Only before the first account, so that a sample that someone has deleted stays deleted."""
    if (
        settings.GRADER_SAMPLES
        and not User.objects.exists()
        and not Project.objects.filter(is_sample=True).exists()
    ):
        for name in SAMPLES:
            add_sample(name, None)


@transaction.atomic
def add_sample(name: str, owner: User | None) -> Project:
    project = create_project(read_rubric(FOLDER / name / "rubric.toml"), owner, is_sample=True)
    load_items(project, FOLDER / name / "items.jsonl")
    start_run(project, owner)
    return project
