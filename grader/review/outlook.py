"""What may be said of an item's prediction now."""

from dataclasses import dataclass, field
from typing import Any

from grader.projects.models import Item, Project
from grader.runs.models import FAILED_PRIORITY, Prediction, StoredFit
from grader.runs.results import is_stale
from predictions.flags import FLAGS
from predictions.rubric import Rubric


@dataclass(frozen=True)
class Reason:
    flag: str
    label: str
    sentence: str


@dataclass(frozen=True)
class Outlook:
    """With no summary there is no suggestion: `status` says why in two words, `problem` in a sentence."""

    summary: dict[str, Any] = field(default_factory=dict)
    reasons: list[Reason] = field(default_factory=list)
    status: str = ""
    problem: str = ""
    unjudged: bool = False
    suggested: float | None = None


def outlook_of(project: Project, fit: StoredFit | None, item: Item, prediction: Prediction | None) -> Outlook:
    if item.state == Item.State.HELD:
        return Outlook(status="Held", problem=f"This item is held, so it is not scored. {item.held_reason}")
    if item.state == Item.State.EXCLUDED:
        return Outlook(status="Left out", problem="This item is left out, so it is not scored.")
    if fit is None or prediction is None:
        return Outlook(status="Not scored yet", problem="This has not been scored yet.")
    if is_stale(project, fit):
        return Outlook(status="Out of date", problem="The rubric has changed since this was scored.")
    if prediction.work_digest != item.digest:
        return Outlook(status="Out of date", problem="The text has been replaced since this was scored.")
    if prediction.score is None:
        status = "Failed" if prediction.priority >= FAILED_PRIORITY else "Not scored yet"
        return Outlook(status=status, problem=prediction.error)
    summary = prediction.summary
    flags = [FLAGS[name] for name in prediction.flag_names]
    reasons = [Reason(flag.name, flag.label, flag.explain(fit.rubric, summary)) for flag in flags]
    return Outlook(summary, reasons, unjudged=prediction.unjudged, suggested=_suggested(fit.rubric, summary))


def _suggested(rubric: Rubric, summary: dict[str, Any]) -> float | None:
    """The grade that approving would give, which may lie a level or so from the estimated total."""
    return rubric.total({name: part["level"] for name, part in summary["criteria"].items()})
