"""The method with one part taken out at a time."""

from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy.protocol import Study, averaged, grader, print_table
from predictions.head.situations import CUES_START

COUNTS = (20, 100)
FIGURES = {"ccc": "CCC", "nmse": "NMSE", "crps": "CRPS / SD", "caught": "caught"}
HEAD_PRIORS = (
    "WIDTH_SD",
    "CUE_SD",
    "PLACE_SD",
    "SPLIT_SD",
    "SMOOTH_SD",
    "LEVEL_SD",
    "EXACT_SD",
    "SPLIT_START",
)
# Each part is taken out by replacing the names that it rests on, inside `predictions`.
PARTS: dict[str, dict[str, Any]] = {
    "the whole method": {},
    "no echo": {"calibration.echo.Echo.__call__": lambda echo, inputs: 0 * inputs.filled_judge},
    "no trained head": {f"head.terms.{name}": 1e-9 for name in HEAD_PRIORS},
    "no cues of a hard item": {"head.terms.CUES_START": np.zeros_like(CUES_START), "head.terms.CUE_SD": 1e-9},
    "no stretch": {"stretch.STRETCH": 0},
    "no widening for unlike work": {"head.strangeness.WIDEST": 1},
    "no MLP": {"calibration.estimator_fitting.AGGREGATOR_MARKS": 10**9},
}


def ablation(studies: list[Study]) -> None:
    judged, rows = [study for study in studies if study.rollouts], {}
    for name, replacements in PARTS.items():
        with ExitStack() as stack:
            for target, value in replacements.items():
                stack.enter_context(patch(f"predictions.{target}", value))
            # A copy of a study has no remembered figures.
            rows[name] = _row([study.with_evidence() if replacements else study for study in judged])
    rows["no encoder"] = _row([study.with_evidence(states=None) for study in judged])
    header = [f"{title}, {count}" for title in FIGURES.values() for count in COUNTS]
    print_table("Mean of the judged sets", header, rows)


def _row(studies: list[Study]) -> list[float]:
    runs = [averaged(grader(study, count) for study in studies) for count in COUNTS]
    return [run[figure] for figure in FIGURES for run in runs]
