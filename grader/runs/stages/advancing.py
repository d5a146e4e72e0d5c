"""Taking a run through its stages, as far as it can go without waiting."""

from collections.abc import Callable

from django.utils import timezone

from grader.disk import FULL_DISK, is_disk_full
from grader.jobs.leases import Lease
from grader.jobs.registry import JobError, Later
from grader.judges.interface import JudgeError
from grader.runs.judging import check_rubric
from grader.runs.models import Run
from grader.runs.pausing import pause_runs
from grader.runs.plans import can_skip_refinement
from grader.runs.reading import unread_ids
from grader.runs.stages import drafting, evolving, judging, reading
from grader.runs.stages.remaining_time import estimate_remaining_seconds
from grader.runs.stages.step import POLL_SECONDS, Step, Superseded

Stage = Run.Stage


def fit(step: Step) -> None:
    if "revision" not in step.run.memo and unread_ids(step.project, encoder=False):
        # Work came in after the reading was done. The guidance is settled, so its stages are not repeated.
        settled = (Stage.DRAFT, Stage.EVOLVE, Stage.APPLY_GUIDANCE)
        step.save(stage=Stage.READ_REST, stages=[stage for stage in step.run.stages if stage not in settled])
    else:
        step.fresh_fit()


STAGES: dict[str, Callable[[Step], None]] = {
    Stage.DOWNLOAD: reading.download,
    Stage.READ_MARKED: reading.read_marked,
    Stage.DRAFT: drafting.draft_scores,
    Stage.EVOLVE: evolving.evolve,
    Stage.APPLY_GUIDANCE: drafting.apply_guidance,
    Stage.JUDGE_MARKED: judging.judge_marked,
    Stage.READ_REST: reading.read_rest,
    Stage.JUDGE_REST: judging.judge_rest,
    Stage.FIT: fit,
    Stage.TRIAL: judging.trial,
}


def advance(lease: Lease, run_id: int) -> None:
    run = Run.objects.filter(pk=run_id, state=Run.State.RUNNING).select_related("project", "prompt").first()
    if run is None:
        return
    if run.project.name_changes.exists():
        # No model reads the work until these names are out of it.
        raise Later(POLL_SECONDS)
    this_turn = Run.objects.filter(pk=run_id, turn=run.turn)
    try:
        check_rubric(run)
        _go_on(Step(lease, run))
    except Superseded:
        pass
    except (JobError, JudgeError) as error:
        pause_runs(this_turn, str(error))
    except OSError as error:
        if not is_disk_full(error):
            raise
        pause_runs(this_turn, FULL_DISK)


def _go_on(step: Step) -> None:
    run = step.run
    while run.state == Run.State.RUNNING:
        stage = run.stage
        try:
            STAGES[stage](step)
        except Later:
            if can_skip_refinement(run):
                step.save(remaining_seconds=estimate_remaining_seconds(step))
            raise
        fresh = {"done": 0, "total": 0, "note": "", "memo": {}}
        if run.stage != stage:
            step.save(**fresh)
        elif later := run.stages[run.stages.index(stage) + 1 :]:
            step.save(stage=later[0], **fresh)
        else:
            step.save(state=Run.State.DONE, finished_at=timezone.now(), **fresh)
