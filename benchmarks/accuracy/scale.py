"""Time and memory of fitting and summarising simulated projects, with the encoder's states at full width.

python -m benchmarks.accuracy.scale
"""

import resource
import time
from dataclasses import replace

import numpy as np

from benchmarks.accuracy.protocol import print_table
from benchmarks.accuracy.simulation import plain_rubric, simulate
from predictions import fit

STATE_WIDTH = 768
SAMPLE = 2000
BATCH = 1000
# Items, marks, criteria, step.
CASES = [
    (2000, 100, 1, 1),
    (2000, 100, 7, 1),
    (2000, 100, 4, None),
    (100_000, 2000, 7, 1),
    (100_000, 2000, 4, None),
]


def measure(items: int, marks: int, criteria: int, step: float | None) -> list[float | str]:
    """As the app does: fit on the marks and a sample, store the fit, suggest, summarise in batches."""
    project = simulate(plain_rubric(criteria, step), min(items, marks + SAMPLE), state_width=STATE_WIDTH)
    given, sample = project.marks(marks), project.evidence
    started = time.perf_counter()
    fitted = fit(project.rubric, sample, given)
    fitted.to_bytes()
    fitted.suggest(sample, 30)
    fitting = time.perf_counter() - started
    for start in range(0, items, BATCH):
        rows = np.arange(start, start + BATCH)
        fitted.predict(
            replace(sample.take(rows % len(sample)), keys=[f"item-{row}" for row in rows])
        ).summaries()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return [f"{fitting:.2f}", f"{time.perf_counter() - started:.2f}", f"{peak:.0f}"]


def main() -> None:
    # A worker loads torch once, not at each refit.
    simulate(plain_rubric()).fit(100)
    rows = {
        f"{items:,} items, {marks:,} marks, {criteria} {'stepped' if step else 'continuous'}": measure(
            items, marks, criteria, step
        )
        for items, marks, criteria, step in CASES
    }
    print_table("Project and criteria", ["fit, s", "with every summary, s", "peak memory so far, MB"], rows)


if __name__ == "__main__":
    main()
