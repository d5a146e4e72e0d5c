"""What the verdict's page shows, and the same page as one file that needs nothing else."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from grader.intake.comparison import last_join
from grader.projects.models import Project
from grader.reports.comparison import wording
from grader.reports.storing import fresh_report
from grader.reports.verdicts import worst_regressions
from grader.runs.rollouts import reported_models

STYLE_SHEETS = ("css/base.css", "css/components.css", "css/reports.css")


def page_context(project: Project, report: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "names": wording.names(project),
        "headline": wording.headline(project, report),
        "explanation": wording.explanation(report),
        "lean": wording.lean(project, report),
        "settle": wording.what_would_settle_it(report),
        "failures": wording.failures(project, report),
        "left_out": wording.left_out(project, last_join(project)["left_out"]),
        "regressions": worst_regressions(project),
        "models": sorted(reported_models(project)),
        "extent": _extent([report]),
        "criteria_extent": _extent(report["criteria"]),
        "parts_extent": _extent([part for parts in report["slices"].values() for part in parts]),
    }


def standalone_page(project: Project) -> str:
    report = fresh_report(project, "verdict")
    sheets = (Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLE_SHEETS)
    # The fonts are separate files, so the reader's own stand in.
    styles = "\n".join(line for sheet in sheets for line in sheet.splitlines() if "@font-face" not in line)
    context = {"project": project, "report": report, "styles": styles, "is_file": True}
    return render_to_string("reports/verdict_file.html", context | page_context(project, report))


def _extent(parts: Sequence[Mapping[str, Any]]) -> float:
    """How far a line must run on each side of 0 to hold these intervals."""
    ends = [abs(part[end]) for part in parts if part.get("verdict") for end in ("low", "high")]
    return 1.2 * max(ends, default=0) or 1
