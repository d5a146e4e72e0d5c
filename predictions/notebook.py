"""One call from texts, a judge's scores and a few marks to distributions, for notebooks and scripts."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from predictions.evidence import Mark
from predictions.fitting import fit
from predictions.kinds import Work
from predictions.reading import Encoder, gather, read
from predictions.results import Predictions
from predictions.rubric import TOLERANCE, Rubric

# Unmarked items that the fit sees, to learn what is usual.
SAMPLE_SIZE = 2000


def grade(
    rubric: Rubric,
    works: Iterable[str | Work],
    judge: ArrayLike | Mapping[str, ArrayLike] | None = None,
    marks: Mapping[int, float | Mapping[str, float]] | None = None,
    *,
    encoder: Encoder | None = None,
    method: str = "grader",
) -> Predictions:
    """Predictions for every work, in order.

    A work is its text, or its fields by name. `judge` gives, by criterion name, one score or a row of
    scores for each work. `marks` gives a person's scores by the work's position, then by criterion name.
    With a single criterion both may leave out its name.
    """
    readings = read(rubric, ({"text": work} if isinstance(work, str) else work for work in works), encoder)
    for position, reading in enumerate(readings):
        if "empty" in reading.signals:
            fields = " and ".join(rubric.task_kind.answer_fields)
            raise ValueError(f"Work {position} is empty, so it cannot be scored. It needs {fields}.")
    count, marks = len(readings), {} if marks is None else dict(marks)
    if not count:
        raise ValueError("There are no works to score.")
    if judge is None and not marks:
        raise ValueError("There is nothing to learn from: give a judge's scores, some marks, or both.")
    if strays := [position for position in marks if position not in range(count)]:
        raise ValueError(f"There is a mark for work {strays[0]!r}, but the works are 0 to {count - 1}.")
    evidence = gather([str(position) for position in range(count)], readings, _rollouts(rubric, judge, count))
    given = [Mark(str(position), _by_name(rubric, scores)) for position, scores in marks.items()]
    sample = np.union1d(np.array(list(marks), int), np.random.default_rng(0).permutation(count)[:SAMPLE_SIZE])
    return fit(rubric, evidence.take(sample), given, method=method).predict(evidence)


def _rollouts(rubric: Rubric, judge: object, count: int) -> np.ndarray:
    given = {} if judge is None else _by_name(rubric, judge)
    columns = {name: np.atleast_1d(np.asarray(scores, dtype=float)) for name, scores in given.items()}
    if unknown := set(columns) - set(rubric.names):
        raise ValueError(f"The judge's scores name {min(unknown)!r}, which is not in the rubric.")
    if any(len(scores) != count for scores in columns.values()):
        raise ValueError(f"The judge needs a score or a row of scores for each of the {count} works.")
    width = max((scores[0].size for scores in columns.values()), default=0)
    rollouts = np.full((count, len(rubric.criteria), width), np.nan)
    for index, criterion in enumerate(rubric.criteria):
        scores = columns.get(criterion.name, np.zeros((count, 0))).reshape(count, -1)
        if np.any((scores < criterion.min - TOLERANCE) | (scores > criterion.max + TOLERANCE)):
            limits = f"{criterion.min:g} to {criterion.max:g}"
            raise ValueError(f"Some of the judge's scores for {criterion.name!r} lie outside {limits}.")
        rollouts[:, index, : scores.shape[1]] = scores
    return rollouts


def _by_name(rubric: Rubric, scores: object) -> Mapping:
    if isinstance(scores, Mapping):
        return scores
    if len(rubric.criteria) > 1:
        raise ValueError(f"Give the scores by criterion name: {', '.join(rubric.names)}.")
    return {rubric.names[0]: scores}
