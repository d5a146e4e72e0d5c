"""One gross error among a few marks, the judge's or the person's, should not turn the whole line."""

from dataclasses import replace

import numpy as np

from predictions.calibration.calibrator import Estimate, Line, Prior, StateBasis, fit_line

# From this many marks, no single one turns the line far.
STEADY_MARKS = 20
# The prior odds that a mark has nothing to do with the evidence, and may lie anywhere on the scale.
WILD_ODDS = 0.15


def fit_wary_line(
    design: np.ndarray, basis: StateBasis, marks: np.ndarray, prior: Prior
) -> tuple[Line, Estimate]:
    """The most surprising mark is left out of the weights as far as it is likely to be wild.

    It still counts in full in the width, since such errors will happen again.
    """
    line, left_out = fit_line(design, basis, marks, prior)
    if not 1 < len(marks) < STEADY_MARKS:
        return line, left_out
    freedom = prior.noise_marks + len(marks)
    surprises = (marks - left_out.mean) ** 2 / left_out.variance
    densities = (1 + surprises / freedom) ** (-(freedom + 1) / 2) / np.sqrt(2 * np.pi * left_out.variance)
    others = np.arange(len(marks)) != densities.argmin()
    without, _ = fit_line(design[others], StateBasis.of(basis.states[others]), marks[others], prior)
    wary = line.mixed(without, WILD_ODDS / (WILD_ODDS + densities.min()))
    return replace(line, weights=wary.weights, state_weights=wary.state_weights), left_out
