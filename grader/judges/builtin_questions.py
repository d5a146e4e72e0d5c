"""The rubric as multiple-choice questions that a small model can answer in one token."""

from dataclasses import dataclass

import numpy as np

from predictions.rubric import Criterion, Rubric

# Each option is one digit.
MOST_OPTIONS = 9
SPREAD_OPTIONS = 5
HEADINGS = {
    "question": "Question",
    "reference": "Model answer",
    "context": "Source",
    "text": "Work",
    "answer_a": "Answer A",
    "answer_b": "Answer B",
}


@dataclass(frozen=True)
class Question:
    ask: str
    # How the reply begins: the next token is the choice.
    lead: str
    # The score that each choice stands for.
    options: dict[str, float]


def heading_of(field: str) -> str:
    return HEADINGS.get(field) or field.replace("_", " ").capitalize()


def briefing(rubric: Rubric, guidance: str) -> str:
    """What every item shares."""
    parts = [f"You are a fair marker. {rubric.task}"]
    if rubric.passage:
        parts.append(f"Source passage:\n{rubric.passage}")
    for criterion in rubric.criteria:
        levels = {level.points: f"{level.name}. {level.description}" for level in criterion.levels}
        choices = {} if rubric.task_kind.mirrored else _numbered(criterion)
        lines = [f"{choice}: {levels[score]}" for choice, score in choices.items() if score in levels]
        parts.append("\n".join([f"{criterion.name}: {criterion.description}", *lines]))
    if guidance:
        parts.append(f"Guidance:\n{guidance}")
    return "\n\n".join(parts)


def question(rubric: Rubric, criterion: Criterion) -> Question:
    if rubric.task_kind.mirrored:
        options = {" A": criterion.max, " B": criterion.min}
        return Question(f"Which is better on {criterion.name}, A or B?", "The better one is Answer", options)
    options = _numbered(criterion)
    if rubric.kind == "first-error" and criterion is rubric.criteria[0]:
        ask = f"Where is the first error, from 1 (at the start) to {len(options)} (there is none)?"
        return Question(ask, "Position: ", options)
    return Question(
        f"Score {criterion.name} from 1 (lowest) to {len(options)} (highest).", "Score: ", options
    )


def _numbered(criterion: Criterion) -> dict[str, float]:
    scores = criterion.values
    if not scores or len(scores) > MOST_OPTIONS:
        named = tuple(sorted(level.points for level in criterion.levels))
        spread = tuple(np.linspace(criterion.min, criterion.max, SPREAD_OPTIONS).tolist())
        scores = named if 1 < len(named) <= MOST_OPTIONS else spread
    return {str(number): score for number, score in enumerate(scores, 1)}
