"""Reports are worked out once for each state of a project: at once if it is small, else by a worker."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Max
from django.utils import timezone

from grader.jobs.models import Job
from grader.jobs.queueing import enqueue
from grader.projects.models import Project
from grader.reports.comparison.report import verdict_report
from grader.reports.models import StoredReport
from grader.reports.summary import class_summary
from grader.reports.trust.report import trust_report
from grader.runs.control import unfinished_run
from predictions.json_codec import decode_json, encode_json

Figures = dict[str, Any]

BUILDERS: dict[str, Callable[[Project], Figures]] = {
    "trust": trust_report,
    "summary": class_summary,
    "verdict": verdict_report,
}
JOB = "reports.build"
MOST_ITEMS_AT_ONCE = 2500


@dataclass(frozen=True)
class Shown:
    """While `job` is set, the figures are from an earlier state of the project, or missing."""

    figures: Figures | None
    job: Job | None = None


def fresh_report(project: Project, name: str) -> Figures:
    """However long it takes."""
    stamp = _stamp(project)
    stored = project.reports.filter(name=name, stamp=stamp).first()
    if stored is None:
        figures = encode_json(BUILDERS[name](project)).decode()
        changes = {"stamp": stamp, "figures_json": figures, "made_at": timezone.now()}
        stored, _ = StoredReport.objects.update_or_create(project=project, name=name, defaults=changes)
    return decode_json(stored.figures_json)


def quick_report(project: Project, name: str) -> Shown:
    stamp, stored = _stamp(project), project.reports.filter(name=name).first()
    if stored and stored.stamp == stamp:
        return Shown(decode_json(stored.figures_json))
    if not project.items.all()[MOST_ITEMS_AT_ONCE:].exists():
        return Shown(fresh_report(project, name))
    key = f"{name} {project.pk}"
    job = project.jobs.filter(name=JOB, key=key).first()
    # A job that failed on this very state would only fail again.
    if job is None or job.state == Job.State.DONE or (job.is_finished and job.arguments["stamp"] != stamp):
        job = enqueue(JOB, {"name": name, "stamp": stamp}, project_id=project.pk, key=key)
    return Shown(decode_json(stored.figures_json) if stored else None, job)


def _stamp(project: Project) -> str:
    state = Project.objects.filter(pk=project.pk).annotate(last_audit=Max("audits"))
    return str(
        [*state.values_list("revision", "standing__fit", "last_audit").get(), bool(unfinished_run(project))]
    )
