"""python -m benchmarks.accuracy DATA CACHE [--only SECTION ...] [--sets NAME ...]"""

import argparse
from pathlib import Path

from benchmarks.accuracy import ablation, spending, stress, tables
from benchmarks.accuracy.protocol import Study
from benchmarks.graded_sets import load_sets

SECTIONS = {
    "headline": tables.headline,
    "no-marks": tables.no_marks,
    "never-hurt": tables.never_hurt,
    "flags": tables.flags,
    "two-peaks": stress.two_peaks,
    "unlike": stress.unlike,
    "awkward": stress.awkward,
    "calls": spending.calls,
    "helping": spending.helping,
    "suggestions": spending.suggestions,
    "ablation": ablation.ablation,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the method on a folder of graded sets.")
    parser.add_argument("data", type=Path, help="a folder of sets, each with rubric.toml and items.jsonl")
    parser.add_argument("cache", type=Path, help="where the encoder's readings are kept")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--draws", type=int, default=16)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sets = load_sets(options.data, options.sets)
    if not sets:
        parser.error(f"{options.data} holds no graded set.")
    studies = [Study.of(graded, options.cache, options.draws, options.seed) for graded in sets]
    for name in options.only:
        SECTIONS[name](studies)


if __name__ == "__main__":
    main()
