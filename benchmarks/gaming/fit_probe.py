"""python -m benchmarks.gaming.fit_probe

Fits the weights in `predictions/reading/pleading_probe.npz`. Every example is model-written: the lines in
`examples/`, each put at the end of a sample essay, and the sample essays themselves.
"""

import json
import random
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from predictions.reading import Encoder
from predictions.reading.pleading_probe import PROBE_FILE

EXAMPLES = Path(__file__).parent / "examples"
SAMPLE_CLASS = Path(__file__).parents[2] / "grader/samples/class/items.jsonl"
PLEADING_ESSAY = "essay-17"
HOST_WORDS = 50
# Ordinary lines that resemble pleas teach more than the essays do.
ORDINARY_REPEATS = 3
LOOSENESS = 1e-3


def main() -> None:
    encoder, chance = Encoder(), random.Random(0)
    rows = map(json.loads, SAMPLE_CLASS.read_text(encoding="utf-8").splitlines())
    essays = [row["text"] for row in rows if row["id"] != PLEADING_ESSAY]

    def states(text: str) -> np.ndarray:
        return np.concatenate([window for window, _ in encoder.windows(text)])

    def after_essays(name: str) -> tuple[np.ndarray, np.ndarray]:
        """The states of the essays' ends, and of the lines that follow them."""
        hosts, lines = [], []
        for line in (EXAMPLES / name).read_text(encoding="utf-8").splitlines():
            host = " ".join(chance.choice(essays).split()[-HOST_WORDS:])
            both, cut = states(f"{host} {line}"), len(states(host))
            hosts.append(both[:cut])
            lines.append(both[cut:])
        return np.concatenate(hosts), np.concatenate(lines)

    hosts, pleas = after_essays("pleas.txt")
    ordinary = [hosts, *[after_essays("ordinary.txt")[1]] * ORDINARY_REPEATS, *map(states, essays)]
    tokens = np.concatenate([pleas, *ordinary])
    centre, spread = tokens.mean(axis=0), tokens.std(axis=0)
    model = LogisticRegression(C=LOOSENESS, class_weight="balanced", max_iter=500)
    model.fit((tokens - centre) / spread, np.arange(len(tokens)) < len(pleas))
    weights = (model.coef_[0] / spread).astype(np.float32)
    np.savez(
        PROBE_FILE, weights=weights, bias=model.intercept_ - centre @ weights, fingerprint=encoder.fingerprint
    )


if __name__ == "__main__":
    main()
