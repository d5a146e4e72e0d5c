"""What `grade` and `compare` share: their options, finding the project to resume, and the run itself."""

from argparse import ArgumentParser
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db import transaction

from grader.cli import INTERRUPTED
from grader.digests import short_digest
from grader.exports.errors import ExportError
from grader.exports.frozen import Frozen, apply_frozen, model_warning, read_frozen
from grader.formatting import duration
from grader.intake.loading import IntakeError, read_rubric
from grader.intake.report import Report
from grader.judges.addresses import ConnectionProblem
from grader.judges.choice import choice_for, choose, connection_for_command_line
from grader.judges.models import Source
from grader.management.base import GraderCommand
from grader.management.progress_bar import ProgressBar
from grader.migrating import migrate
from grader.projects.models import Mark, Project
from grader.projects.rubrics import create_project
from grader.runs.control import RunError, start_run
from grader.runs.embedded import refit_stopped_run, wait, wait_for_calls_in_flight, workers
from grader.runs.models import Run
from grader.runs.plans import MOST_ROLLOUTS
from grader.runs.progress import Progress
from predictions.fitting import METHODS
from predictions.rubric import Rubric, RubricError

BAD_INPUT = 2

Options = Mapping[str, Any]
Loader = Callable[[Project], list[Report]]


class ScoringCommand(GraderCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        standard = parser.add_mutually_exclusive_group(required=True)
        standard.add_argument("--rubric", type=Path, metavar="FILE", help="TOML, or Canvas's rubric CSV")
        standard.add_argument("--grader", type=Path, metavar="FILE", help="a frozen grader, applied as it is")
        option = parser.add_argument
        option("--out", type=Path, metavar="FILE", required=True, help="where the results go")
        option("--marks", type=Path, metavar="FILE", help="a table of marks, matched by id")
        option("--column", action="append", default=[], metavar="NAME=ROLE", help="say what a column holds")
        option("--base-url", metavar="URL", help="send the work to this OpenAI-compatible server")
        option("--model", metavar="NAME", help="the model on that server; its key goes in GRADER_API_KEY")
        option("--judge", choices=[Source.NONE.value, Source.BUILT_IN.value], help="in place of a server")
        option("--concurrency", type=int, metavar="N", help="calls to the server at once")
        option("--rollouts", type=int, metavar="N", help="exactly N for each item (default: as few as help)")
        option("--max-tokens", type=int, metavar="N", help="pause the run before it spends more than this")
        option("--no-evolve", action="store_true", help="do not learn guidance from the marks")
        option("--drafts-only", action="store_true", help="one call for each item; learn no guidance")
        option("--no-encoder", action="store_true", help="do not read the work with the local encoder")
        option("--method", choices=METHODS, default="grader", help="paper: MENTAT as published")

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (IntakeError, ExportError, RubricError, RunError, ConnectionProblem) as error:
            raise CommandError(str(error), returncode=BAD_INPUT) from None
        except KeyboardInterrupt:
            raise CommandError(
                "Stopped. The same command goes on from here.", returncode=INTERRUPTED
            ) from None

    def say(self, *lines: str) -> None:
        """Progress and notes go to standard error, which leaves standard output to the result."""
        for line in lines:
            self.stderr.write(line, style_func=str)

    def roles(self, options: Options) -> dict[str, str]:
        pairs = [choice.rpartition("=") for choice in options["column"]]
        if not all(name and role for name, _, role in pairs):
            raise CommandError("Give --column as NAME=ROLE, such as essay=text.", returncode=BAD_INPUT)
        return {name: role for name, _, role in pairs}

    def rubric(self, options: Options) -> Rubric:
        return read_frozen(options["grader"]).rubric if options["grader"] else read_rubric(options["rubric"])

    def project(self, rubric: Rubric, paths: Sequence[Path], options: Options, load: Loader) -> Project:
        """The project that the same command made before, if the files still agree with it, or a new one."""
        _check_model_options(options)
        migrate()
        frozen = read_frozen(options["grader"]) if options["grader"] else None
        origin = short_digest(
            [
                [str(path.resolve()) for path in paths],
                [rubric.fingerprint, frozen and frozen.model_dump_json()],
                [options[name] for name in ("method", "no_evolve", "column")],
            ]
        )
        with transaction.atomic():
            project = Project.objects.filter(origin=origin).order_by("pk").last()
            reports = _resumed(project, load) if project and project.rubric == rubric else None
            if project is None or reports is None:
                project = create_project(rubric, None, origin=origin)
                reports = load(project)
                if frozen:
                    apply_frozen(project, frozen)
            _choose_judge(project, options, frozen)
        self.say(*(line for report in reports for line in report.lines()))
        return project

    def score(self, project: Project, options: Options, save_results: Callable[[], str] | None = None) -> Run:
        """`save_results` is called when the drafts are ready and on an interrupt. It returns a summary."""
        with workers():
            run = start_run(
                project,
                None,
                rollouts=options["rollouts"],
                evolve=not options["no_evolve"],
                drafts_only=options["drafts_only"],
                use_encoder=not options["no_encoder"],
                method=options["method"],
                token_budget=options["max_tokens"],
            )
            try:
                run = self._wait_for_run(run, save_results)
            except KeyboardInterrupt:
                if save_results:
                    self._save_after_interrupt(run, save_results)
                raise
        if run.state != Run.State.DONE:
            self.say(f"The run is {run.state}. {run.reason}".strip(), "The same command goes on from here.")
            if "API key" in run.reason:
                self.say("Put the server's key in GRADER_API_KEY. No other variable is read.")
        if warning := model_warning(project):
            self.say(warning)
        return run

    def _save_after_interrupt(self, run: Run, save_results: Callable[[], str]) -> None:
        """Saves at once, in case the process is killed, and again if calls in flight then finish."""
        self.say("Writing the results so far. Press Ctrl-C again to stop at once.")
        run.refresh_from_db()
        refit_stopped_run(run)
        summary = save_results()
        wait_for_calls_in_flight(run)
        if Run.objects.filter(pk=run.pk, calls_made__gt=run.calls_made).exists():
            refit_stopped_run(run)
            summary = save_results()
        self.stdout.write(summary)
        self.stdout.flush()

    def _wait_for_run(self, run: Run, save_results: Callable[[], str] | None) -> Run:
        has_announced_drafts = False

        def report_progress(progress: Progress) -> None:
            nonlocal has_announced_drafts
            # With no total, no call is awaited, as when a finished command is run again.
            if progress.drafts_ready and progress.total and not has_announced_drafts:
                has_announced_drafts = True
                bar.close(finished=True)
                summary = f" {save_results()}" if save_results else ""
                self.say(f"The drafts are ready.{summary}", _describe_refinement(progress))
            bar.show(progress)

        with ProgressBar() as bar:
            return wait(run, report_progress)


def _describe_refinement(progress: Progress) -> str:
    seconds = progress.run_seconds_left
    time_left = f", which may take {duration(seconds)}" if seconds else ""
    return (
        f"The rest of the run refines them{time_left}. To skip it, press Ctrl-C. "
        "The same command with --drafts-only then finishes the run."
    )


def _check_model_options(options: Options) -> None:
    if bool(options["base_url"]) != bool(options["model"]):
        raise CommandError("Give --base-url and --model together.", returncode=BAD_INPUT)
    if options["base_url"] and options["judge"]:
        raise CommandError("Give either --judge or a server, not both.", returncode=BAD_INPUT)
    # The run would refuse this too, but only after a project had been made.
    if options["rollouts"] not in (None, *range(1, MOST_ROLLOUTS + 1)):
        raise CommandError(f"--rollouts must be from 1 to {MOST_ROLLOUTS}.", returncode=BAD_INPUT)


@transaction.atomic
def _resumed(project: Project, load: Loader) -> list[Report] | None:
    """Grown files go into the project. If they have lost an item or a mark, it is left as it was."""
    reports = load(project)
    held = set().union(*(report.keys for report in reports))
    marked = {(key, name) for report in reports for key, names in report.marked.items() for name in names}
    imported = project.marks.filter(chosen=Mark.Chosen.IMPORTED, current=True).values_list(
        "item__key", "scores"
    )
    if (
        held.issuperset(project.items.values_list("key", flat=True))
        and marked.issuperset((key, name) for key, scores in imported for name in scores)
        and not any(report.waiting for report in reports)
    ):
        return reports
    transaction.set_rollback(True)
    return None


def _choose_judge(project: Project, options: Options, frozen: Frozen | None) -> None:
    if options["base_url"]:
        connection = connection_for_command_line(
            options["base_url"], options["model"], options["concurrency"]
        )
        # Naming a server on the command line is the person's own choice to send the work there.
        choose(project, connection, consent=True)
    elif options["judge"] == Source.BUILT_IN:
        choose(project, Source.BUILT_IN)
    elif project.items.exclude(recorded={}).exists():
        choose(project, Source.RECORDED)
    elif options["judge"] or frozen is None:
        choose(project, options["judge"] or Source.BUILT_IN)
    elif frozen.judge.source == Source.CONNECTION and choice_for(project).connection is None:
        # Its calibration would be applied to the built-in judge's scores.
        reason = f"“{frozen.name}” was calibrated with {frozen.judge.model}. Give --base-url and --model."
        raise CommandError(reason, returncode=BAD_INPUT)
