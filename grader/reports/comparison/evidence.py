"""What is shown beside the verdict. None of it decides anything."""

from typing import Any

import numpy as np

from grader.reports.comparison.pairs import Pairs
from grader.reports.measured import Measured
from predictions import agreement

# A judge's mean within this share of the way from a tie to the scale's end is a tie.
TIE_SHARE = 1 / 16
FAILURES = ("a_empty", "b_empty", "both_empty", "a_longer", "b_longer", "same_length")


def tally(scores: np.ndarray, tie: float = 0) -> dict[str, int]:
    """NaN counts nowhere."""
    return {
        "a": int((scores > tie).sum()),
        "tie": int((abs(scores) <= tie).sum()),
        "b": int((scores < -tie).sum()),
    }


def judge_summary(judged: np.ndarray, reach: float) -> dict[str, Any] | None:
    known = judged[~np.isnan(judged)]
    return (
        {"lean": known.mean(), "pairs": len(known), **tally(known, TIE_SHARE * reach)} if len(known) else None
    )


def order_effect(pairs: Pairs, total: Measured) -> dict[str, Any] | None:
    """`first_shown` is what being shown first is worth, which judging both orders cancels."""
    first, second = (pairs.judged(total, order) for order in (0, 1))
    both = ~np.isnan(first + second) & ~pairs.rows["identical"]
    if not both.any():
        return None
    flips = int(pairs.rows["flipped"][both].sum())
    return {
        "pairs": int(both.sum()),
        "flips": flips,
        "flip_rate": flips / both.sum(),
        "first_shown": agreement.mean((first - second)[both] / 2),
    }


def length_effect(pairs: Pairs, scores: np.ndarray, tie: float = 0) -> dict[str, Any] | None:
    """`scores` has one for each pair, NaN where there is none."""
    rows = pairs.rows
    longer = np.log1p(rows["length_a"]) - np.log1p(rows["length_b"])
    known = ~np.isnan(scores) & ~rows["identical"]
    if not known.any():
        return None
    decided = known & (abs(scores) > tie) & (longer != 0)
    return {
        "longer_wins": agreement.share(int((scores * longer > 0)[decided].sum()), int(decided.sum())),
        "explained": agreement.explained(scores[known], longer[known]),
    }
