"""People's marks as one row of numbers for each marked item."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from predictions.evidence import Mark
from predictions.rubric import TOLERANCE, Rubric
from predictions.scales import criterion_scale


@dataclass(frozen=True)
class Labels:
    """`units` is (marked items, criteria), NaN where unmarked; `rows` says where they are in the evidence.

    Several people's marks on one item are averaged; `dispute` is the variance which that hides.
    """

    rows: np.ndarray
    units: np.ndarray
    dispute: np.ndarray
    shaped: np.ndarray

    @classmethod
    def of(cls, rubric: Rubric, keys: Sequence[str], marks: Iterable[Mark]) -> Labels:
        """Marks on items that are not among `keys` are left out."""
        row_of = {key: row for row, key in enumerate(keys)}
        usable = [mark for mark in marks if mark.key in row_of and mark.scores]
        given = np.array([_units(rubric, mark) for mark in usable]).reshape(-1, len(rubric.criteria))
        rows, item = np.unique(np.array([row_of[mark.key] for mark in usable], int), return_inverse=True)
        sums = np.zeros((3, len(rows), len(rubric.criteria)))
        for power, total in enumerate(sums):
            np.add.at(total, item, np.where(np.isnan(given), 0, given**power))
        counts = np.where(sums[0] > 0, sums[0], np.nan)
        units = sums[1] / counts
        shaped = np.isin(rows, [row_of[mark.key] for mark in usable if mark.shaped_prompt])
        return cls(rows, units, np.maximum(sums[2] / counts - units**2, 0), shaped)

    def __len__(self) -> int:
        return len(self.rows)


def _units(rubric: Rubric, mark: Mark) -> list[float]:
    if unknown := set(mark.scores) - set(rubric.names):
        raise ValueError(f"The mark on {mark.key!r} names {min(unknown)!r}, which is not in the rubric.")
    units = []
    for criterion in rubric.criteria:
        score = mark.scores.get(criterion.name, np.nan)
        if score < criterion.min - TOLERANCE or score > criterion.max + TOLERANCE:
            raise ValueError(
                f"The mark on {mark.key!r} gives {criterion.name!r} {score:g}, "
                f"outside {criterion.min:g} to {criterion.max:g}."
            )
        units.append(float(np.clip(criterion_scale(rubric, criterion).to_unit(np.array(score)), -0.5, 0.5)))
    return units
