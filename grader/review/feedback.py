"""Which feedback may go to a student: only words written for the grade that they get."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from grader.batches import batched
from grader.projects.models import Item, Mark, Project
from grader.review.models import Feedback
from grader.runs import rollouts
from predictions.judgement import Judgement
from predictions.rubric import TOLERANCE, Rubric

MAX_FEEDBACK_LENGTH = 20_000
# Calibration moves a suggestion off the judge's own score. Within this share of the scale, which is one
# level of four, the judge's words still describe the suggestion.
CALIBRATION_SLACK = 1 / 3
# On a continuous scale no two scores are the same.
CONTINUOUS_SLACK = 0.05

Scores = Mapping[str, float]


@dataclass(frozen=True)
class StudentFeedback:
    text: str
    # Written for other scores or another text. It must not go out until a person rewrites or confirms it.
    held: bool


def feedback_for(project: Project, items: Iterable[Item]) -> dict[int, StudentFeedback]:
    """By item id, for the approved items that have any. A few queries for each batch of items."""
    rubric, found = project.rubric, {}
    if not rubric.task_kind.has_author:
        return {}
    for batch in batched(item for item in items if item.is_approved):
        grades = Mark.objects.only("scores", "accepted", "work_digest").in_bulk(
            [item.grade_id for item in batch]
        )
        stored = Feedback.objects.in_bulk([item.pk for item in batch])
        judged = rollouts.judgements(project, [item.pk for item in batch if item.pk not in stored])
        for item in batch:
            grade = grades[item.grade_id]
            feedback = stored.get(item.pk) or judges_draft(
                rubric, item, judged.get(item.pk, []), grade.scores, suggested=grade.accepted
            )
            if feedback and feedback.text:
                same_text = feedback.work_digest == grade.work_digest
                fits = same_text and feedback.written_for == in_order(rubric, grade.scores)
                found[item.pk] = StudentFeedback(feedback.text, held=not fits)
    return found


def in_order(rubric: Rubric, scores: Scores) -> list[float | None]:
    return [scores.get(name) for name in rubric.names]


def judges_draft(
    rubric: Rubric, item: Item, judgements: Sequence[Judgement], scores: Scores, *, suggested: bool
) -> Feedback | None:
    """Unsaved: the judge's feedback that comes nearest to these scores, which may be the suggested ones."""
    judgement = nearest_judgement(rubric, [said for said in judgements if said.feedback], scores)
    if judgement is None:
        return None
    own = _levels(rubric, judgement)
    near = all(
        abs(own[c.name] - scores[c.name]) / (c.max - c.min)
        <= TOLERANCE + (CALIBRATION_SLACK if suggested else 0 if c.values else CONTINUOUS_SLACK)
        for c in rubric.criteria
        if c.name in scores
    )
    written_for = in_order(rubric, scores if near else own)
    return Feedback(item=item, text=judgement.feedback, written_for=written_for, work_digest=item.digest)


def nearest_judgement(rubric: Rubric, judgements: Sequence[Judgement], scores: Scores) -> Judgement | None:
    def distance(judgement: Judgement) -> float:
        own = _levels(rubric, judgement)
        return sum(
            abs(own[c.name] - scores[c.name]) / (c.max - c.min) for c in rubric.criteria if c.name in scores
        )

    return min(judgements, key=distance, default=None)


def _levels(rubric: Rubric, judgement: Judgement) -> dict[str, float]:
    return {c.name: c.nearest(judgement.scores[c.name][-1]) for c in rubric.criteria}
