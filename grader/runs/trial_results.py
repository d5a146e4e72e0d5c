"""How near each tried model came to the marks, on the same items, and at what cost."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from django.db.models import Max

from grader.judges.interface import Usage
from grader.judges.models import Connection
from grader.projects.marks import teaching_marks, usable_scores
from grader.projects.models import Project
from grader.runs.models import Lane, Run
from grader.runs.progress import Progress, progress
from grader.runs.rollouts import judgements_under
from predictions import agreement
from predictions.agreement import Figure
from predictions.metrics import calibrated_errors, ccc

FEWEST_MARKS = 5
# Enough to tell models apart, and few enough for a page to read.
MOST_MARKS = 500
ITEMS_PRICED = 1_000


@dataclass
class Result:
    name: str
    run: Run
    progress: Progress
    # The total that the model gave each item, by id.
    totals: dict[int, float]
    unscored: int
    # For a thousand items, and for one call.
    cost: float | None = None
    tokens: int | None = None
    seconds: float | None = None
    raw_miss: float | None = None
    miss: Figure | None = None
    ccc: float | None = None

    @property
    def least_miss(self) -> float | None:
        return max(self.miss.low, 0) if self.miss else None


@dataclass(frozen=True)
class Compared:
    results: list[Result]
    # The items that every finished model scored.
    marks: int
    left_out: int
    finding: str

    @property
    def is_running(self) -> bool:
        return any(result.run.state == Run.State.RUNNING for result in self.results)

    @property
    def is_unfinished(self) -> bool:
        return any(not result.run.is_finished for result in self.results)

    @property
    def guidance_differs(self) -> bool:
        return len({result.run.prompt.guidance for result in self.results if result.run.prompt}) > 1


def calls_per_item(project: Project) -> int:
    return 2 if project.rubric.task_kind.mirrored else 1


def compared(project: Project) -> Compared:
    """The latest trial of each model with the present rubric."""
    trials = project.runs.filter(is_trial=True, rubric_fingerprint=project.rubric.fingerprint)
    latest = trials.values("judge").annotate(last=Max("pk")).values("last")
    runs = list(trials.filter(pk__in=latest).select_related("prompt", "version").order_by("pk"))
    # Guidance written from a mark would flatter whichever model it was written for.
    shaped = {item_id for run in runs if run.version for item_id in run.version.shaped}
    human = _marked_totals(project, shaped) if runs else {}
    results = [_result(project, run, human) for run in runs]
    for place, result in enumerate(results):
        if any(
            later.name == result.name and later.run.lane_id == result.run.lane_id
            for later in results[place + 1 :]
        ):
            result.name += " (earlier settings)"
    finished = [result for result in results if result.run.state == Run.State.DONE]
    usable = [result for result in finished if len(result.totals) >= FEWEST_MARKS]
    common = [item_id for item_id in human if all(item_id in result.totals for result in usable)]
    if not usable or len(common) < FEWEST_MARKS:
        return Compared(results, 0, len(shaped), "Too few marks were scored to tell." if finished else "")
    marks, misses = np.array([human[item_id] for item_id in common]), []
    for result in usable:
        judged = np.array([result.totals[item_id] for item_id in common])
        misses.append(abs(calibrated_errors(judged, marks, mirrored=project.rubric.task_kind.mirrored)))
        result.raw_miss, result.miss = float(abs(judged - marks).mean()), agreement.mean(misses[-1])
        result.ccc = ccc(marks, judged) if marks.std() else None
    return Compared(results, len(common), len(shaped), _finding(usable, misses))


def _finding(results: list[Result], misses: list[np.ndarray]) -> str:
    if len(results) < 2:
        return ""
    best, next_best = np.argsort([each.mean() for each in misses], kind="stable")[:2]
    lead = agreement.mean(misses[next_best] - misses[best])
    if lead and lead.low > 1e-9:
        return f"{results[best].name} comes closest to your marks, by more than luck would explain."
    return f"These marks cannot tell {results[best].name} and {results[next_best].name} apart."


def _marked_totals(project: Project, left_out: set[int]) -> dict[int, float]:
    totals = defaultdict(list)
    marks = teaching_marks(project).exclude(item__in=left_out).order_by("work_digest")[:MOST_MARKS]
    for item_id, scores in marks.values_list("item", "scores"):
        if (total := project.rubric.total(usable_scores(project.rubric, scores))) is not None:
            totals[item_id].append(total)
    return {item_id: fmean(each) for item_id, each in totals.items()}


def _result(project: Project, run: Run, human: dict[int, float]) -> Result:
    rubric, each = project.rubric, calls_per_item(project)
    connection = Connection.objects.filter(pk=run.lane_id or 0).first()
    name = "Built-in judge" if run.lane_id == Lane.BUILT_IN else run.judge.rpartition("@")[0]
    if connection and connection.model[:80] == name:
        name = connection.name
    totals = {}
    if run.prompt and run.state == Run.State.DONE:
        # Repeats that an earlier run bought would give its model an advantage.
        found = judgements_under(run.prompt, human, mirrored=rubric.task_kind.mirrored, most=each)
        for item_id, said in found.items():
            scores = {
                criterion: fmean(fmean(one.scores[criterion]) for one in said) for criterion in rubric.names
            }
            totals[item_id] = rubric.total(scores) or 0.0
    result = Result(name, run, progress(run), totals, unscored=len(human) - len(totals))
    # A trial makes no call that an earlier run already made, and then that run shows the cost.
    paid = project.runs.filter(judge=run.judge, rubric_fingerprint=run.rubric_fingerprint, calls_made__gt=0)
    if spent := paid.order_by("is_trial", "pk").last():
        scale = ITEMS_PRICED * each / spent.calls_made
        usage = Usage(
            *(round(n * scale) for n in (spent.input_tokens, spent.cached_tokens, spent.output_tokens))
        )
        result.cost = connection.cost(usage) if connection and name == connection.name else None
        result.tokens = usage.input_tokens + usage.output_tokens
        result.seconds = spent.call_seconds / spent.calls_made
    return result
