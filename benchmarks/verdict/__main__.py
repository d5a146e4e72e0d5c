"""python -m benchmarks.verdict [FOLDER OF GRADED SETS]

Draws many audits from comparisons whose true mean is known, and gives each to the product's estimator.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.special import stdtrit

from benchmarks.graded_sets import load_sets
from benchmarks.verdict.scenarios import REACH, Comparison, recorded, simulated
from predictions.verdict import FEWEST_MARKS, Population, error_rate, estimate_preference, marks_to_settle

SIZES = (30, 60, 120)
EXTENSIONS = 2


def coverage_and_width(comparison: Comparison, size: int, draws: int) -> tuple[float, float]:
    human, features = comparison.human, comparison.features
    population, random = Population.of(features), np.random.default_rng(size)
    audits = (random.choice(len(human), size, replace=False) for _ in range(draws))
    found = [estimate_preference(population, features[at], human[at], REACH, error_rate(0)) for at in audits]
    covered = np.mean([each.low <= human.mean() <= each.high for each in found])
    return float(covered), float(np.mean([each.high - each.low for each in found]))


def false_winners(comparison: Comparison, size: int, draws: int) -> float:
    """An undecided audit is extended by what the product says would settle it, up to twice its size."""
    human, features = comparison.human, comparison.features
    population, random = Population.of(features), np.random.default_rng(size)
    winners = 0
    for _ in range(draws):
        order, count = random.permutation(len(human)), size
        for look in range(EXTENSIONS + 1):
            audit = population, features[order[:count]], human[order[:count]], REACH
            if estimate_preference(*audit, error_rate(look)).winner != "undecided":
                winners += 1
                break
            if look < EXTENSIONS:
                count += min(max(marks_to_settle(*audit, error_rate(look + 1)), FEWEST_MARKS), count)
    return winners / draws


def width_of_marks_alone(human: np.ndarray, size: int, draws: int) -> float:
    """Student's 95% interval, with the finite-population correction."""
    random = np.random.default_rng(size)
    sd = np.mean([random.choice(human, size, replace=False).std(ddof=1) for _ in range(draws)])
    return float(2 * stdtrit(size - 1, 0.975) * sd * np.sqrt(1 / size - 1 / len(human)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="?", type=Path, help="its sets of kind pair are measured too")
    parser.add_argument("--draws", type=int, default=10_000)
    options = parser.parse_args()
    sets = [each for each in load_sets(options.sets) if each.rubric.kind == "pair"] if options.sets else []
    print(
        "| Comparison | Marks | Coverage | False winners | Width | Against marks alone | Against 30% more |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for scenario in [scenario for graded in sets for scenario in recorded(graded)] + simulated():
        for size in SIZES:
            coverage, width = coverage_and_width(scenario.unequal, size, options.draws)
            same, more = (
                width / width_of_marks_alone(scenario.unequal.human, count, options.draws)
                for count in (size, round(1.3 * size))
            )
            wrong = false_winners(scenario.equal, size, options.draws)
            print(
                f"| {scenario.name} | {size} | {coverage:.1%} | {wrong:.1%} "
                f"| {width:.3f} | {same:.3f} | {more:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
