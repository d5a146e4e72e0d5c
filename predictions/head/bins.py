"""A scale's 1,024 equal-frequency bins, and the coarser cells that the head computes on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from predictions.distribution import BarDistribution, softmax
from predictions.scales import BINS, Scale

CELLS = 48
# How many marks' worth of the smoothed marginal is spread evenly over the scale, and the least share.
EVEN_MARKS = 5
EVEN_SHARE = 0.2
# The width, on the unit scale, from which a continuous comparison's exact tie takes its probability.
TIE_WIDTH = 0.02


@dataclass(frozen=True)
class Bins:
    """On a stepped scale the equal-frequency bins fall on the levels, and those on one level are merged.

    A continuous scale keeps bins of no width for the scores that people give exactly: its ends, and a tie.
    """

    scale: Scale
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def from_marks(cls, scale: Scale, units: np.ndarray) -> Bins:
        if scale.levels is not None:
            return cls(scale, scale.levels, scale.levels)
        edges = _equal_frequency_edges(units, BINS - 4 if scale.mirrored else BINS - 2, scale.mirrored)
        edges = scale.from_unit(_with_exact_scores(edges, scale.mirrored))
        edges[:2], edges[-2:] = scale.low, scale.high
        return cls(scale, edges[:-1], edges[1:])

    @cached_property
    def cuts(self) -> np.ndarray:
        """Where, on the unit scale, one cell ends and the next begins. The outer cells hold the tails."""
        if self.scale.levels is None:
            cuts = np.linspace(-0.5, 0.5, CELLS + 1)
            if self.scale.mirrored:
                cuts = np.sort(np.r_[np.delete(cuts, CELLS // 2), -TIE_WIDTH / 2, TIE_WIDTH / 2])
            return cuts
        levels = self.scale.to_unit(self.scale.levels)
        return (levels[1:] + levels[:-1]) / 2

    @cached_property
    def centres(self) -> np.ndarray:
        if self.scale.levels is None:
            return np.r_[-0.5, (self.cuts[1:] + self.cuts[:-1]) / 2, 0.5]
        return self.scale.to_unit(self.scale.levels)

    @property
    def exact_cells(self) -> np.ndarray:
        """The cells at the ends, and a comparison's tie."""
        tie = self.scale.mirrored & (np.abs(self.centres) < 1e-9)
        return np.flatnonzero(tie | (np.abs(self.centres) > 0.5 - 1e-9))

    def cell_of(self, units: np.ndarray) -> np.ndarray:
        # Nudged away from zero so that the ends are reached, and a mirrored score gets the mirrored cell.
        return np.searchsorted(self.cuts, units * (1 + 1e-9))

    def distribution(self, logits: np.ndarray) -> BarDistribution:
        """From logits over the cells."""
        if self.scale.levels is not None:
            return BarDistribution(self.lower, self.upper, softmax(logits))
        fine = np.column_stack([logits, np.ones(len(logits))]) @ self._layer
        return BarDistribution(self.lower, self.upper, softmax(fine, out=fine))

    @cached_property
    def _layer(self) -> np.ndarray:
        """From cells to bins, with the bias last. Log density is interpolated; exact scores keep theirs."""
        centres, widths = self.scale.to_unit((self.lower + self.upper) / 2), self.upper - self.lower
        cells = np.setdiff1d(np.arange(len(self.centres)), self.exact_cells)
        wide, exact = np.flatnonzero(widths > 0), np.flatnonzero(widths == 0)
        layer, bias = np.zeros((len(self.centres), BINS)), np.zeros(BINS)
        for cell, basis in zip(cells, np.eye(len(cells)), strict=True):
            layer[cell, wide] = np.interp(centres[wide], self.centres[cells], basis)
        cell_widths = self.cuts[cells] - self.cuts[cells - 1]
        bias[wide] = np.log(widths[wide] / self.scale.span) - np.log(cell_widths) @ layer[cells][:, wide]
        homes = self.cell_of(centres[exact])
        layer[homes, exact] = 1
        bias[exact] = -np.log(np.bincount(homes)[homes])
        return np.vstack([layer, bias])


def _equal_frequency_edges(units: np.ndarray, count: int, mirrored: bool) -> np.ndarray:
    grid = np.linspace(-0.5, 0.5, 257)
    centres = (grid[1:] + grid[:-1]) / 2
    density = np.ones(len(centres))
    if len(units):
        bandwidth = 0.2 * len(units) ** -0.2
        bumps = np.exp(-0.5 * ((centres - units[:, None]) / bandwidth) ** 2).sum(axis=0)
        even = max(EVEN_SHARE, EVEN_MARKS / (EVEN_MARKS + len(units)))
        density = even + (1 - even) * bumps / bumps.mean()
    if mirrored:
        density = density + density[::-1]
    edges = np.interp(np.linspace(0, density.sum(), count + 1), np.r_[0, np.cumsum(density)], grid)
    return (edges - edges[::-1]) / 2 if mirrored else edges


def _with_exact_scores(edges: np.ndarray, mirrored: bool) -> np.ndarray:
    # A tie takes two bins, one from each half.
    return np.sort(np.r_[edges, edges[0], edges[-1], [0.0, 0.0] if mirrored else []])
