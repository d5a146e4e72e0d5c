"""What is believed before any mark: the calibrator's columns, and its guesses at their weights."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from predictions.calibration.calibrator import Prior
from predictions.calibration.features import Features
from predictions.calibration.inputs import Inputs

GUESSES = 128
# This share of the guesses trusts the judge fully; in the rest its slope runs down to almost nothing.
FULL_TRUST = 0.5
LEAST_TRUST = 0.06
# This share ignores the judge, and believes what would be believed without one.
IGNORED = 0.08
# How many marks' confidence a guess has in the size of its errors.
NOISE_MARKS = 8
STATE_VARIANCES = np.geomspace(0.03, 3, 6)
# People's marks average a little above the middle of a scale.
USUAL_MARK = 0.08

Numbers = np.ndarray | float


@dataclass(frozen=True)
class Guesses:
    """For each group of columns, its expected weight and that weight's standard deviation.

    Weights are shares of the scale: per share of the scale for the judge's columns, and per standard
    deviation for the text's.
    """

    weights: dict[str, tuple[Numbers, Numbers]]
    noise: np.ndarray
    doubt: Numbers


@dataclass(frozen=True)
class View:
    """Which evidence is used, beside the plain measures."""

    judge: bool
    encoder: bool

    @property
    def name(self) -> str:
        return ("judge" if self.judge else "measures") + ("+encoder" if self.encoder else "")


def columns(inputs: Inputs, criterion: int, view: View, mirrored: bool) -> dict[str, np.ndarray]:
    """The design's columns by group, the judge's first. No offset makes a comparison mirror-symmetric."""
    groups = {}
    if view.judge:
        # A marked item that the judge has not scored still teaches the other weights, through its echo.
        echoes = inputs.echoes[:, int(view.encoder)]
        judge = np.where(inputs.heard[:, None], inputs.filled_judge, echoes)
        groups = {
            "judge": judge[:, criterion, None],
            "echo": echoes[:, criterion, None],
        }
        if judge.shape[1] > 1:
            groups["other criteria"] = judge.mean(axis=1, keepdims=True) - groups["judge"]
    if not mirrored:
        groups["offset"] = np.ones((len(inputs), 1))
    groups |= {"length": inputs.plain[:, :1], "measures": inputs.plain[:, 1:]}
    if view.encoder:
        groups |= {"language": inputs.encoded[:, :1], "encoded": inputs.encoded[:, 1:]}
    return groups


def prior(features: Features, groups: dict[str, np.ndarray], criterion: int, view: View) -> Prior:
    habits = features.habits
    guesses = _beside_a_judge(habits.centre[criterion], habits.spread[criterion]) if view.judge else _alone()
    widths = [group.shape[1] for group in groups.values()]
    means, sds = (
        np.column_stack([np.broadcast_to(guesses.weights[name][part], GUESSES) for name in groups])
        for part in (0, 1)
    )
    variances = (sds / guesses.noise[:, None]) ** 2
    steps = len(STATE_VARIANCES)
    reliance = np.minimum((0.6 * _draws()["states"] + 0.4 * guesses.doubt) * steps, steps - 1).astype(int)
    state_variances = STATE_VARIANCES[reliance] * view.encoder
    return Prior(
        means.repeat(widths, 1), variances.repeat(widths, 1), state_variances, guesses.noise, NOISE_MARKS
    )


def _beside_a_judge(centre: float, spread: float) -> Guesses:
    """The more a guess doubts the judge, the more it leans on the echo and the text."""
    draw = _draws()
    trust = np.minimum(LEAST_TRUST + (1 - LEAST_TRUST) * draw["trust"] / (1 - FULL_TRUST - IGNORED), 1)
    doubt = 1 - trust
    # A judge that uses the whole scale has no room to be far too harsh or too kind.
    offset_sd = (_between(0.025, 0.2, draw["offset"] ** 2) + 0.15 * doubt) * max(1 - 1.5 * spread, 0.2)
    weights: dict[str, tuple[Numbers, Numbers]] = {
        "judge": (trust, 0.12 + 0.06 * doubt),
        "echo": ((0.2 + 0.8 * doubt) * draw["echo"], 0.04 + 0.12 * doubt),
        "other criteria": (0.5 * trust, 0.2),
        "offset": (trust * centre + doubt * USUAL_MARK, offset_sd),
        **_text(0.16 * doubt * draw["length"], 0.025 * doubt * draw["language"], room=0.1 + doubt),
    }
    noise = (0.045 + 0.65 * spread * (1 - 0.3 * doubt)) * _between(0.75, 1.4, draw["noise"])
    deaf, alone = draw["trust"] > 1 - IGNORED, _alone()
    for name, own in weights.items():
        mean, sd = alone.weights.get(name, (0, 0.03))
        weights[name] = np.where(deaf, mean, own[0]), np.where(deaf, sd, own[1])
    return Guesses(weights, np.where(deaf, alone.noise, noise), np.where(deaf, 1, doubt))


def _alone() -> Guesses:
    """With no judge, longer and more fluent work is expected to score higher."""
    draw = _draws()
    weights = {"offset": (USUAL_MARK, 0.15), **_text(0.16 * draw["length"] ** 3, 0.16 * draw["language"], 1)}
    return Guesses(weights, _between(0.09, 0.35, draw["noise"]), 1)


def _text(length: np.ndarray, language: np.ndarray, room: Numbers) -> dict[str, tuple[Numbers, Numbers]]:
    minor = room * _between(0.003, 0.025, _draws()["measures"])
    return {
        "length": (length, minor + 0.2 * length),
        "language": (language, minor + 0.2 * language),
        "measures": (0, minor),
        "encoded": (0, minor),
    }


def _between(low: float, high: float, share: np.ndarray) -> np.ndarray:
    return low * (high / low) ** share


@cache
def _draws() -> dict[str, np.ndarray]:
    """Guesses spread evenly from 0 to 1 in every respect at once: multiples of square roots, modulo 1."""
    primes = {
        "trust": 2,
        "offset": 3,
        "echo": 5,
        "length": 7,
        "language": 11,
        "measures": 13,
        "states": 19,
        "noise": 29,
    }
    return {name: (np.arange(GUESSES) + 0.5) * np.sqrt(prime) % 1 for name, prime in primes.items()}
