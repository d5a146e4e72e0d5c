"""Frozen graders: a project's rubric, guidance, model and calibration, kept to score other items alike."""

from grader.exports.frozen.applying import apply_frozen, model_warning, project_from, release
from grader.exports.frozen.file import Frozen, checked, parse_frozen, read_frozen
from grader.exports.frozen.freezing import freeze

__all__ = [
    "Frozen",
    "apply_frozen",
    "checked",
    "freeze",
    "model_warning",
    "parse_frozen",
    "project_from",
    "read_frozen",
    "release",
]
