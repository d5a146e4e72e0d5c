"""Gathering what is stored about items into the evidence that the method takes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from grader.judges.choice import Source, choice_for
from grader.projects.models import Item, Project
from grader.runs import rollouts
from grader.runs.models import Standing
from grader.runs.reading import current_readings, unpacked
from predictions.evidence import Evidence
from predictions.reading import Reading, gather
from predictions.rubric import TOLERANCE, Rubric

NOT_YET = "Not scored yet."
EMPTY = "There is no text to score."
NO_ANSWER = "A system gave no answer, so there is nothing to compare."
NOT_RECORDED = "The file has no judge’s score for this item."
OFF_SCALE = "The judge’s score in the file is off the rubric’s present scale. Import scores on that scale."


@dataclass(frozen=True)
class Case:
    """All that is known about one item."""

    item_id: int
    key: str
    digest: str
    reading: Reading | None
    # (criteria, rollouts), NaN where the judge gave none.
    scores: np.ndarray
    # Why it must not be scored, and whether that is a fault rather than a wait.
    obstacle: str = ""
    failed: bool = False
    unjudged: bool = False

    @property
    def is_readable(self) -> bool:
        return self.reading is not None and "empty" not in self.reading.signals


class Cases:
    """Looks up a project's items, a batch at a time."""

    def __init__(self, project: Project, standing: Standing) -> None:
        self.project, self.standing = project, standing
        run = rollouts.scoring_run(project)
        self.is_called = bool(run and run.lane_id is not None)
        self.is_recorded = not self.is_called and choice_for(project).source == Source.RECORDED
        self.most_rollouts = run.rollouts if run else None

    @property
    def has_judge(self) -> bool:
        return self.is_called or self.is_recorded

    def of(self, item_ids: Sequence[int]) -> list[Case]:
        project, rubric = self.project, self.project.rubric
        stored = current_readings(project).filter(pk__in=item_ids)
        readings = unpacked(stored, rubric, encoder=self.standing.use_encoder)
        said, failures, concerned = self._judged(item_ids)
        cases = []
        for item_id, key, digest in Item.objects.filter(pk__in=item_ids).values_list("pk", "key", "digest"):
            reading = readings.get(item_id)
            if reading and item_id in concerned:
                reading = with_signal(reading, "welfare")
            case = Case(item_id, key, digest, reading, _table(rubric, said.get(item_id, {})))
            cases.append(self._checked(case, item_id in said, failures.get(item_id, "")))
        return sorted(cases, key=lambda case: case.item_id)

    def _judged(self, item_ids: Sequence[int]) -> tuple[dict[int, dict[str, list]], dict[int, str], set[int]]:
        """Scores by criterion, reasons for failures, and the items that a judge was worried by."""
        names = self.project.rubric.names
        if self.is_called:
            judged = rollouts.judgements(self.project, item_ids)
            said = {
                item_id: {name: [score for one in own for score in one.scores[name]] for name in names}
                for item_id, own in judged.items()
            }
            concerned = {item_id for item_id, own in judged.items() if any(one.concern for one in own)}
            return said, rollouts.failures(self.project, set(item_ids) - set(said)), concerned
        return (*self._recorded(item_ids), set()) if self.is_recorded else ({}, {}, set())

    def _recorded(self, item_ids: Sequence[int]) -> tuple[dict[int, dict[str, list]], dict[int, str]]:
        criteria = self.project.rubric.criteria
        said, failures = {}, dict.fromkeys(item_ids, NOT_RECORDED)
        for item_id, recorded in Item.objects.filter(pk__in=item_ids).values_list("pk", "recorded"):
            own = {c.name: recorded.get(c.name, [])[: self.most_rollouts] for c in criteria}
            on_scale = [
                c.min - TOLERANCE <= score <= c.max + TOLERANCE
                for c in criteria
                for score in own[c.name]
                if score is not None
            ]
            if not all(on_scale):
                failures[item_id] = OFF_SCALE
            elif on_scale:
                said[item_id] = own
        return said, failures

    def _checked(self, case: Case, is_judged: bool, failure: str) -> Case:
        if case.reading is None:
            return replace(case, obstacle=NOT_YET)
        if not case.is_readable:
            return replace(
                case, obstacle=NO_ANSWER if self.project.rubric.task_kind.mirrored else EMPTY, failed=True
            )
        if is_judged or not self.has_judge or "identical" in case.reading.signals:
            return case
        if failure and self.standing.score_unjudged:
            return replace(case, unjudged=True)
        return replace(case, obstacle=failure or NOT_YET, failed=bool(failure))


def with_signal(reading: Reading, signal: str) -> Reading:
    return replace(reading, signals=reading.signals | {signal})


def evidence_of(cases: Sequence[Case]) -> Evidence:
    """Every case must have a reading."""
    width = max(case.scores.shape[1] for case in cases)
    scores = np.full((len(cases), len(cases[0].scores), width), np.nan, np.float32)
    for row, case in zip(scores, cases, strict=True):
        row[:, : case.scores.shape[1]] = case.scores
    return gather([case.key for case in cases], [case.reading for case in cases if case.reading], scores)


def _table(rubric: Rubric, said: dict[str, list]) -> np.ndarray:
    rows: Iterable[list] = [said.get(name, []) for name in rubric.names]
    width = max(map(len, rows))
    return np.array([row + [None] * (width - len(row)) for row in rows], dtype=np.float32)
