"""The judge that a run calls, and the check that it is still the one its calls were asked of."""

from dataclasses import dataclass

from grader.judges.choice import choice_for, judge_on
from grader.judges.interface import Action, Judge, JudgeError, Usage
from grader.judges.models import Connection, Source
from grader.projects.models import Project
from grader.runs.models import Lane, Run
from predictions.rubric import Rubric


@dataclass(frozen=True)
class Judging:
    rubric: Rubric
    judge: Judge
    # None for the built-in judge.
    connection: Connection | None

    @property
    def lane_id(self) -> int:
        return self.connection.pk if self.connection else Lane.BUILT_IN

    @property
    def cap(self) -> int:
        return self.connection.concurrency if self.connection else 1

    def cost(self, usage: Usage) -> float | None:
        return self.connection.cost(usage) if self.connection else None


def judging_on(connection: Connection | None, project: Project) -> Judging:
    """Raises JudgeError unless the project's work may go there."""
    return Judging(project.rubric, judge_on(connection, project), connection)


def judging_for(project: Project) -> Judging | None:
    choice = choice_for(project)
    return None if choice.source in (Source.RECORDED, Source.NONE) else judging_on(choice.connection, project)


def judging_of(run: Run) -> Judging:
    """Raises JudgeError, with the reason to pause for, if the run may not go on as it began."""
    check_rubric(run)
    if run.is_trial:
        judging: Judging | None = judging_on(trial_connection(run), run.project)
    else:
        judging = judging_for(run.project)
    if judging is None or (judging.lane_id, judging.judge.identity) != (run.lane_id, run.judge):
        raise JudgeError("The model was changed. Resume to score with the new one.", Action.PAUSE)
    return judging


def check_rubric(run: Run) -> None:
    if run.rubric_fingerprint != run.project.rubric.fingerprint:
        raise JudgeError("The rubric was changed. Resume to score with the new one.", Action.PAUSE)


def trial_connection(run: Run) -> Connection | None:
    connection = Connection.objects.filter(pk=run.lane_id or 0).first()
    if connection is None and run.lane_id != Lane.BUILT_IN:
        raise JudgeError("The model's connection was removed.", Action.PAUSE)
    return connection
