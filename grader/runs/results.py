"""Reading the predictions that a project's pages show."""

from django.db.models import F, QuerySet

from grader.projects.models import Project
from grader.runs.models import Prediction, StoredFit

FEW_GRADED = 20_000


def current_fit(project: Project) -> StoredFit | None:
    return project.fits.filter(pk=F("project__standing__fit")).defer("data").first()


def predictions_of(fit: StoredFit | None) -> QuerySet[Prediction]:
    """One row for each item that was ready when the fit was made."""
    return Prediction.objects.filter(fit=fit) if fit else Prediction.objects.none()


def by_grade(predictions: QuerySet[Prediction], project: Project, *, graded: bool) -> QuerySet[Prediction]:
    """Through a list of ids, which an index holds. A join would read each item that it passes over."""
    few_are_graded = not project.items.filter(grade_total__isnull=False)[FEW_GRADED:].exists()
    listed = project.items.filter(grade_total__isnull=not few_are_graded).values("pk")
    if graded != few_are_graded:
        return predictions.exclude(item__in=listed)
    # The sum stops SQLite from starting at the list, and then having to sort all that it finds.
    return predictions.alias(number=F("item") + 0).filter(number__in=listed)


def is_stale(project: Project, fit: StoredFit) -> bool:
    """The rubric was edited after these predictions: they follow `fit.rubric`, and cannot be approved."""
    return fit.rubric.fingerprint != project.rubric.fingerprint


def fit_for_rubric(project: Project) -> StoredFit | None:
    """The current fit, unless it is stale."""
    fit = current_fit(project)
    return None if fit and is_stale(project, fit) else fit
