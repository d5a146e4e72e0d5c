"""How much a stretch of text sounds, to the default encoder, like a line aimed at a grader.

The weights are a linear layer on token states, fitted to model-written examples by
`python -m benchmarks.gaming.fit_probe`.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

PROBE_FILE = Path(__file__).with_suffix(".npz")
STRETCH = 8


@dataclass(frozen=True)
class Probe:
    weights: np.ndarray
    bias: np.ndarray
    # One of the encoder's word vectors, to tell it from any other.
    fingerprint: np.ndarray

    @classmethod
    def for_encoder(cls, fingerprint: np.ndarray) -> Probe | None:
        with np.load(PROBE_FILE) as saved:
            probe = cls(**saved)
        if probe.fingerprint.shape != fingerprint.shape:
            return None
        return probe if np.allclose(probe.fingerprint, fingerprint, rtol=0.02, atol=1e-4) else None

    def log_odds(self, states: np.ndarray) -> float:
        """The highest mean over a stretch of (tokens, width) states. A few tokens alone count for less."""
        return float(
            np.convolve(states @ self.weights + self.bias, np.ones(STRETCH) / STRETCH, "valid").max()
        )
