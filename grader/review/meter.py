"""What more marks would probably buy."""

from dataclasses import dataclass

from grader.projects.models import Item, Project
from grader.runs.models import Standing
from grader.runs.results import fit_for_rubric
from grader.runs.teaching import marked_count, marks_to_aim_for

# With fewer marks the forecast is mostly the method's starting assumption.
FEWEST_MARKS = 5
# Ten more marks that remove less of the error than this are hardly worth the time.
WORTHWHILE = 0.03


@dataclass(frozen=True)
class Meter:
    marked: int
    aim: int
    # The typical error in the total now, and after so many more marks.
    error: float | None = None
    forecasts: tuple[tuple[int, float], ...] = ()
    frozen: bool = False

    @property
    def worthwhile(self) -> bool:
        return self.error is None or dict(self.forecasts)[10] < self.error * (1 - WORTHWHILE)


def meter_of(project: Project) -> Meter:
    ready = project.items.filter(state=Item.State.READY).count()
    marked, aim = marked_count(project), max(marks_to_aim_for(ready), 1)
    if Standing.objects.filter(project=project, frozen_fit__isnull=False).exists():
        return Meter(marked, aim, frozen=True)
    fit = fit_for_rubric(project)
    if fit is None or fit.report.get("marks", 0) < FEWEST_MARKS:
        return Meter(marked, aim)
    errors = {int(more): error for more, error in fit.report["total"]["more_marks"].items()}
    return Meter(marked, aim, errors.pop(0, None), tuple(sorted(errors.items())))
