import json
import math
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from grader.exports.frozen import model_warning
from grader.exports.sheets import SHEET_WRITERS
from grader.exports.whole_files import whole_file
from grader.formatting import counted
from grader.intake.loading import load_comparison, load_marks
from grader.intake.report import Report
from grader.management.scoring import BAD_INPUT, Options, ScoringCommand
from grader.projects.models import Project
from grader.reports.audits import AuditError, unfinished, verdict_audits
from grader.reports.comparison import wording
from grader.reports.comparison.gate import Outcome, junit, outcome_of
from grader.reports.comparison.page import standalone_page
from grader.reports.comparison.sheet import CHECK, grow_audit, read_sheet, sheet_rows, take_sheet
from grader.reports.verdicts import verdict_of
from grader.runs.models import Run

READ = ("a", "b", "rubric", "grader", "marks", "audit")
WRITTEN = ("out", "junit", "html")


class Command(ScoringCommand):
    help = (
        "Say whether system B's answers are better than those of the baseline A. Exits with 0 when B is "
        "better or within the margin, 1 on a regression, 2 on an error and 3 when undecided."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        option = parser.add_argument
        option("a", type=Path, metavar="A", help="the baseline's answers")
        option("b", type=Path, metavar="B", help="the candidate's answers")
        super().add_arguments(parser)
        option("--draw-audit", type=int, metavar="N", help="write a blind random sheet of N pairs in all")
        option("--audit", type=Path, metavar="FILE", help="the sheet: read if it exists, else drawn there")
        option("--margin", type=float, default=0.0, metavar="POINTS", help="how much worse B may be and pass")
        option("--junit", type=Path, metavar="FILE", help="also write the outcome as JUnit XML")
        option("--html", type=Path, metavar="FILE", help="also write the report as one HTML file")

    def execute(self, *args: Any, **options: Any) -> Any:
        if options["draw_audit"] is not None and not options["audit"] and _is_sheet(options["out"]):
            # A spreadsheet cannot hold the verdict, so it is the sheet that was meant.
            options["audit"], options["out"] = options["out"], None
        _check_outputs(options)
        try:
            return super().execute(*args, **options)
        except Exception as error:
            _record_error(options, str(error) if isinstance(error, CommandError) else type(error).__name__)
            raise

    def handle(self, *args: Any, **options: Any) -> None:
        if not 0 <= options["margin"] < math.inf:
            raise CommandError("--margin is a number of points, 0 or more.", returncode=BAD_INPUT)

        def load(project: Project) -> list[Report]:
            joined = load_comparison(project, options["a"], options["b"], roles=self.roles(options))
            return [joined, load_marks(project, options["marks"])] if options["marks"] else [joined]

        project = self.project(self.rubric(options), [options["a"], options["b"]], options, load)
        try:
            # Before the run, so that a wrong sheet costs no calls and the drawn pairs tune no prompt.
            sheet = self._audit(project, options)
        except AuditError as error:
            raise CommandError(str(error), returncode=BAD_INPUT) from None
        if self.score(project, options).state != Run.State.DONE:
            raise CommandError("There is no verdict, because the run did not finish.", returncode=BAD_INPUT)
        self._conclude(project, sheet, options)

    def _audit(self, project: Project, options: Options) -> Path | None:
        given, total = options["audit"], options["draw_audit"]
        if given and (given.exists() or total is None):
            take_sheet(project, read_sheet(given, project.rubric))
        if total is None:
            return given
        grow_audit(project, total)
        header, rows = sheet_rows(project)
        named = options["out"] or given
        beside = named.with_name(f"{named.stem}-audit-{len(rows)}.csv")
        for path in filter(None, (given, beside)):
            if not path.exists():
                _write_sheet(path, header, rows)
                return path
            if read_sheet(path, project.rubric).checks == {row[header.index(CHECK)] for row in rows}:
                return path
        raise AuditError(f"{beside} holds another draw, and may hold labels. Move it away first.")

    def _conclude(self, project: Project, sheet: Path | None, options: Options) -> None:
        report = verdict_of(project)
        outcome = outcome_of(report, options["margin"])
        gate = {
            "margin": options["margin"],
            "outcome": outcome.name.lower(),
            "warning": model_warning(project),
            "audit_sheet": sheet and str(sheet),
        }
        lines = "\n".join(filter(None, _account(project, report, sheet)))
        _write(options["out"], json.dumps(report | gate | {"project": project.pk}, indent=2).encode() + b"\n")
        _write(options["junit"], junit(project.title, outcome, lines))
        if options["html"]:
            _write(options["html"], standalone_page(project).encode())
        self.stdout.write(lines)
        if options["margin"] and report["verdict"]:
            said = {Outcome.PASS: "is", Outcome.REGRESSION: "is not"}.get(outcome, "may or may not be")
            self.stdout.write(f"B {said} within the margin of {options['margin']:g}.")
        if outcome != Outcome.PASS:
            raise SystemExit(int(outcome))


def _account(project: Project, report: dict[str, Any], sheet: Path | None) -> list[str]:
    lines = [f"{wording.headline(project, report)}.", wording.explanation(report)]
    lines.append(wording.left_out(project, report["left_out"]))
    if report["verdict"]:
        lines.append(wording.what_would_settle_it(report))
        if report["more_marks"]:
            lines.append(
                f"To extend the audit, add --draw-audit {report['audit_size'] + report['more_marks']}."
            )
    else:
        lines.append(wording.lean(project, report))
        open_audit = unfinished(project, verdict_audits(project))
        if open_audit and report["audit"]["state"] == "open":
            lines.append(
                f"Label {counted(open_audit[1], 'pair')} in {sheet or 'the sheet'}, with positive scores "
                "where answer_1 is better, then give the sheet to --audit."
            )
        elif report["audit"]["state"] in ("none", "outgrown"):
            lines.append("Draw an audit with --draw-audit 60.")
    if report["identical"]:
        lines.append(f"Identical answers, which tie: {counted(report['identical'], 'pair')}.")
    return lines + [
        f"{words}: {counted(count, 'pair')}." for words, count in wording.failures(project, report)
    ]


def _is_sheet(path: Path) -> bool:
    return path.suffix.lower().lstrip(".") in SHEET_WRITERS


def _check_outputs(options: Options) -> None:
    if options["out"] and _is_sheet(options["out"]):
        raise CommandError(
            "--out is the verdict, in JSON. Name the sheet with --audit.", returncode=BAD_INPUT
        )
    taken = [options[name].resolve() for name in READ if options[name]]
    for name in filter(options.get, WRITTEN):
        path = options[name].resolve()
        if path in taken or path.is_dir():
            raise CommandError(f"--{name} needs a file of its own.", returncode=BAD_INPUT)
        taken.append(path)


def _record_error(options: Options, reason: str) -> None:
    """An earlier run's files must not pass for this one's."""
    unknown = dict.fromkeys(("verdict", "estimate", "low", "high", "audit_size", "failed"))
    with suppress(CommandError):
        _write(options["out"], json.dumps(unknown | {"outcome": "error", "error": reason}, indent=2).encode())
    with suppress(CommandError):
        _write(options["junit"], junit("grader compare", Outcome.ERROR, reason))


def _write_sheet(path: Path, header: list[str], rows: list[list[str | float | None]]) -> None:
    write = SHEET_WRITERS.get(path.suffix.lower().lstrip("."))
    if write is None:
        raise AuditError("An audit sheet is written as .csv or .xlsx.")
    _write(path, b"".join(write(header, rows)))


def _write(path: Path | None, content: bytes) -> None:
    if path is None:
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as file:
            file.write(content)
    except OSError as error:
        raise CommandError(f"{path} cannot be written: {error.strerror}.", returncode=BAD_INPUT) from None
