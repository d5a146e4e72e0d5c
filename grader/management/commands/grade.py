from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db.models import Count

from grader.exports.results import results_format, write_results
from grader.intake.loading import load_items, load_marks
from grader.intake.report import Report, counted
from grader.management.scoring import BAD_INPUT, ScoringCommand
from grader.projects.models import Project
from grader.runs.models import Run
from grader.runs.results import current_fit, predictions_of

SOME_UNSCORED = 1


class Command(ScoringCommand):
    help = (
        "Import items, learn from their marks, score them all and write the results. Run again, it resumes."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("items", type=Path, help="a table, a submissions zip or a folder")
        super().add_arguments(parser)

    def handle(self, *args: Any, items: Path, out: Path, marks: Path | None, **options: Any) -> None:
        with suppress(OSError):
            out.parent.mkdir(parents=True, exist_ok=True)
        results_format(out)
        if out.resolve() in [path.resolve() for path in (items, marks) if path]:
            raise CommandError("--out would overwrite a file that is being read.", returncode=BAD_INPUT)

        def load(project: Project) -> list[Report]:
            loaded = load_items(project, items, roles=self.roles(options))
            return [loaded, load_marks(project, marks)] if marks else [loaded]

        project = self.project(self.rubric(options), [items], options, load)

        def save_partial_results() -> str:
            write_results(project, out)
            return f"{_outcome(project)} The results so far are in {out}."

        run = self.score(project, options, save_partial_results)
        unscored = write_results(project, out)
        self.stdout.write(f"{_outcome(project)} The results are in {out}.")
        if unscored:
            reason = f"{counted(unscored, 'item')} could not be scored; the results say why."
            errors = _commonest_errors(project) if run.state == Run.State.DONE else []
            raise CommandError("\n".join([reason, *errors]), returncode=SOME_UNSCORED)


def _commonest_errors(project: Project) -> list[str]:
    errors = predictions_of(current_fit(project)).filter(score=None).values_list("error")
    commonest = errors.annotate(count=Count("pk")).order_by("-count", "error")[:3]
    return [f"{counted(count, 'item')}: {error}" for error, count in commonest]


def _outcome(project: Project) -> str:
    fit = current_fit(project)
    if fit is None or not fit.counts["scored"]:
        return "Nothing is scored."
    basis = (
        f"from {counted(fit.report['marks'], 'mark')}"
        if fit.report["calibrated"]
        else "as uncalibrated drafts"
    )
    idle = " The judge added nothing to the scores." if fit.report["judge_helps"] is False else ""
    scored = counted(fit.counts["scored"], "item")
    return f"Scored {scored} {basis}, and flagged {fit.counts['flagged']:,}.{idle}"
