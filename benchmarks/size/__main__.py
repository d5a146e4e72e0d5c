"""python -m benchmarks.size [SECTION ...] [--sizes N ...] [--stacks NAME ...] [--keep FOLDER]

Linux only. Prints each figure as it is taken, and then a table of them all.
A request that is repeated gives its 95th percentile; memory is that of all Grader's processes together.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.size.bench import Bench
from benchmarks.size.sections import SECTIONS
from benchmarks.size.sites import STACKS


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[150, 2000, 100_000])
    parser.add_argument("--stacks", nargs="+", choices=STACKS, default=STACKS)
    parser.add_argument("--keep", type=Path, help="keep the generated files and sites here, and reuse them")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section is called {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        benches = [Bench(stack, size, folder) for stack in options.stacks for size in options.sizes]
        for bench in benches:
            for name in options.sections or SECTIONS:
                SECTIONS[name](bench)
    print_table(benches)


def print_table(benches: list[Bench]) -> None:
    names = dict.fromkeys(name for bench in benches for name in bench.figures)
    rows = [["", *(f"{bench.stack} {bench.size:,}" for bench in benches)], ["---"] * (1 + len(benches))]
    rows += [[name, *(bench.figures.get(name, "") for bench in benches)] for name in names]
    print("", *(f"| {' | '.join(row)} |" for row in rows), sep="\n")


main()
