"""Rubrics to start a project from."""

from pathlib import Path

from predictions.rubric import Rubric

STARTERS = {
    "essay": "Ideas, evidence, organisation and language, each on four named levels.",
    "short-answer": "Wrong, partly right or right, against a reference answer.",
    "math": "Where the first error is, with credit for follow-through. Typed or LaTeX work only.",
    "rag-comparison": "Is system B better than A? Two answers to each question, side by side.",
    "rag-answer": "One system's answers, for helpfulness, truthfulness and completeness.",
}


def starter(name: str) -> Rubric:
    return Rubric.from_toml((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))
