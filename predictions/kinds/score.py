"""One piece of work, scored against each criterion."""

from predictions.kinds.base import Kind


class Score(Kind):
    name = "score"
    label = "Score each piece of work"
    instruction = (
        "Score the work in the text section against each criterion of the rubric, as an experienced and "
        "fair marker would. Judge each criterion on its own, and use the whole scale. Length alone earns "
        "nothing."
    )
    is_prose = True
