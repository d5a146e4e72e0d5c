"""python -m benchmarks.builtin_judge DATA SET ...

The built-in judge and the encoder read a random sample of each set. Each figure is the CCC on its unmarked
items, averaged over random draws of the marks.
"""

import argparse
import os
import random
import tempfile
from dataclasses import replace
from pathlib import Path

import django
import numpy as np

from benchmarks.graded_sets import GradedSet, load_encoder, load_sets
from predictions import Evidence, fit
from predictions.metrics import ccc
from predictions.reading import gather, read

ITEM_COUNT = 120
DRAW_COUNT = 20
MARK_COUNTS = (1, 5, 10, 20, 40)


def collect_evidence(graded_set: GradedSet) -> Evidence:
    from grader.judges.builtin import BuiltInJudge

    judge, rubric = BuiltInJudge(), graded_set.rubric
    judgements = [judge.score(rubric, "", work, 0).judgement for work in graded_set.works]
    rollouts = np.array([[judgement.scores[name] for name in rubric.names] for judgement in judgements])
    return gather(graded_set.keys, read(rubric, graded_set.works, load_encoder()), rollouts)


def measure_ccc(graded_set: GradedSet, evidence: Evidence, mark_count: int, *, weak_judge: bool) -> float:
    marks, totals, results = graded_set.marks, graded_set.totals, []
    for seed in range(DRAW_COUNT):
        marked, unmarked = np.split(np.random.default_rng(seed).permutation(len(marks)), [mark_count])
        fitted = fit(graded_set.rubric, evidence, [marks[row] for row in marked], weak_judge=weak_judge)
        results.append(ccc(totals[unmarked], fitted.predict(evidence).scores[unmarked]))
    return float(np.mean(results))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+")
    options = parser.parse_args()
    print(f"| CCC: judge always used, then as Grader uses it | {' | '.join(map(str, MARK_COUNTS))} |")
    print("|---" * (len(MARK_COUNTS) + 1) + "|")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(GRADER_HOME=home, DJANGO_SETTINGS_MODULE="grader.settings")
        django.setup()
        for whole_set in load_sets(options.data, options.sets):
            sample = replace(whole_set, rows=random.Random(1).sample(whole_set.rows, ITEM_COUNT))
            evidence = collect_evidence(sample)
            cells = [
                ", ".join(
                    f"{measure_ccc(sample, evidence, count, weak_judge=weak):.2f}" for weak in (False, True)
                )
                for count in MARK_COUNTS
            ]
            print(f"| `{sample.name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
