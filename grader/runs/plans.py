"""Which stages a run needs, and how many rollouts it buys."""

from dataclasses import dataclass

from grader.projects.models import Project
from grader.runs.judging import Judging
from grader.runs.models import Run, Standing, StoredFit
from grader.runs.teaching import has_enough_marks, has_settled_guidance
from grader.runs.versions import adopted

Stage = Run.Stage

# Above this many items, the encoder reads the unmarked ones only if the marks show that it helps, and only
# this many are drafted before the search for guidance, since adopted guidance pays for each draft again.
LARGE_PROJECT = 500
MOST_ROLLOUTS = 20
# The paper's number. Marked items always get it, to show whether repeats are worth buying for the rest.
FULL_ROLLOUTS = 3


@dataclass(frozen=True)
class Rollouts:
    least: int
    marked: int
    mirrored: bool

    def unmarked(self, standing: Standing, fit: StoredFit | None) -> int:
        if self.least == self.marked:
            return self.least
        if standing.frozen_fit:
            from predictions import Fit

            report = Fit.from_bytes(bytes(standing.frozen_fit)).report()
        else:
            report = fit.report if fit else {}
        useful = _in_both_orders(report.get("useful_rollouts") or 1, self.mirrored)
        return min(max(useful, self.least), self.marked)


def count_draft_rollouts(judging: Judging) -> int:
    return _in_both_orders(1, judging.rubric.task_kind.mirrored)


def rollouts_for(
    judging: Judging, exactly: int | None, method: str, *, drafts_only: bool = False
) -> Rollouts:
    mirrored = judging.rubric.task_kind.mirrored
    once, full = count_draft_rollouts(judging), _in_both_orders(FULL_ROLLOUTS, mirrored)
    if drafts_only or judging.judge.deterministic:
        return Rollouts(once, once, mirrored)
    if exactly:
        return Rollouts(max(exactly, once), max(exactly, once), mirrored)
    return Rollouts(full if method == "paper" else once, full, mirrored)


def can_evolve(project: Project, standing: Standing, judging: Judging | None) -> bool:
    return judging is not None and not standing.frozen_fit and has_enough_marks(project)


def would_evolve(project: Project, standing: Standing, judging: Judging | None) -> bool:
    """Guidance is searched for once, so that adding items later scores only those items."""
    if judging is None or not can_evolve(project, standing, judging):
        return False
    return not has_settled_guidance(project, judging.judge.identity)


def plan_stages(
    *, judged: bool, refines: bool, evolves: bool, applies_guidance: bool, is_large: bool
) -> list[str]:
    """`refines` says that the run makes calls beyond the drafts, which then get a stage of their own."""
    # A small project is read whole before the drafts, which need the encoder most. A large one is read after
    # the marks have shown whether the encoder helps.
    stages = [
        (Stage.DOWNLOAD, True),
        (Stage.READ_MARKED, True),
        (Stage.READ_REST, not is_large),
        (Stage.DRAFT, refines),
        (Stage.EVOLVE, evolves),
        (Stage.APPLY_GUIDANCE, applies_guidance),
        (Stage.JUDGE_MARKED, judged),
        (Stage.READ_REST, is_large),
        (Stage.JUDGE_REST, judged),
        (Stage.FIT, True),
    ]
    return [stage.value for stage, is_needed in stages if is_needed]


def is_stage_pending(run: Run, stage: str) -> bool:
    """The run is in that stage, or has yet to reach it."""
    return (
        not run.is_finished and stage in run.stages and run.stages.index(run.stage) <= run.stages.index(stage)
    )


def can_skip_refinement(run: Run) -> bool:
    return Stage.DRAFT in run.stages and is_stage_pending(run, Stage.JUDGE_REST)


def drafts_whole_project(run: Run) -> bool:
    return Stage.DRAFT in run.stages and run.stages.index(Stage.READ_REST) < run.stages.index(Stage.DRAFT)


def has_unapplied_guidance(run: Run) -> bool:
    """The run's own search adopted guidance, and its scores still rest on the earlier prompt."""
    version = adopted(run.project)
    return bool(
        version and run.prompt and version.run_id == run.pk and version.guidance != run.prompt.guidance
    )


def _in_both_orders(rollouts: int, mirrored: bool) -> int:
    return rollouts + rollouts % 2 if mirrored else rollouts
