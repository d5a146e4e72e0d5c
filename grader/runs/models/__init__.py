from grader.runs.models.calls import Call, Lane
from grader.runs.models.prompts import Prompt, PromptVersion
from grader.runs.models.runs import Evolution, EvolutionExample, Run
from grader.runs.models.scores import (
    FAILED_PRIORITY,
    NEEDS_A_PERSON,
    Prediction,
    Reading,
    Standing,
    StoredFit,
)

__all__ = [
    "FAILED_PRIORITY",
    "NEEDS_A_PERSON",
    "Call",
    "Evolution",
    "EvolutionExample",
    "Lane",
    "Prediction",
    "Prompt",
    "PromptVersion",
    "Reading",
    "Run",
    "Standing",
    "StoredFit",
]
