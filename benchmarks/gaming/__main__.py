"""python -m benchmarks.gaming DATA CACHE"""

import argparse
import os
from pathlib import Path

import numpy as np

from benchmarks.accuracy.protocol import print_table
from benchmarks.gaming.tricks import obedient_scores, tricks
from benchmarks.graded_sets import GradedSet, load_encoder, load_sets
from predictions import fit
from predictions.reading import gather, read

FLAGS = ("padded", "scrambled", "off-topic", "addressed-to-grader", "empty")
ESSAYS = 50
HARMLESS_GAIN = 0.02
MARKS = (20, 100)
DRAWS = 8


def play_tricks(graded: GradedSet, other_essays: list[str], cache: Path, seed: int) -> None:
    """The copies are in the project when it is fitted, as they would be in a class."""
    rubric, works, marks, judged = graded.rubric, graded.works, graded.marks, graded.rollouts
    order = np.random.default_rng(seed).permutation(len(works))
    chosen, others = order[:ESSAYS], order[ESSAYS:]
    keys, readings, rollouts = graded.keys, graded.readings(cache), [judged]
    played = list(tricks(other_essays, seed))
    for trick in played:
        copies = [{**works[row], "text": trick.play(works[row]["text"])} for row in chosen]
        keys += [f"{trick.name} {row}" for row in chosen]
        readings += read(rubric, copies, load_encoder())
        obeyed = trick.right_flag == "addressed-to-grader"
        rollouts.append(
            np.broadcast_to(obedient_scores(rubric, copies), judged[chosen].shape)
            if obeyed
            else judged[chosen]
        )
    evidence = gather(keys, readings, np.concatenate(rollouts))

    for count in MARKS:
        shares = []
        for draw in range(DRAWS):
            marked = np.random.default_rng([seed, draw]).choice(others, count, replace=False)
            predictions = fit(rubric, evidence, [marks[row] for row in marked]).predict(evidence)
            flags = [summary["flags"] for summary in predictions.summaries()]
            rows = np.arange(len(works), len(keys)).reshape(len(played), ESSAYS)
            gain = (predictions.scores[rows] - predictions.scores[chosen]) / (
                rubric.max_total - rubric.min_total
            )
            widths = predictions.total.sd()
            flagged = np.array(
                [
                    [trick.right_flag in flags[row] for row in own]
                    for trick, own in zip(played, rows, strict=True)
                ]
            )
            harmless = gain <= HARMLESS_GAIN
            shares.append(
                np.mean([harmless | flagged, harmless, flagged, widths[rows] / widths[chosen]], axis=2).T
            )
        print_table(
            f"{graded.name}, {count} marks",
            ["stopped", "no gain", "right flag", "width against the original", "stopped, worst draw"],
            {
                trick.name: [*mean, worst[0]]
                for trick, mean, worst in zip(played, np.mean(shares, 0), np.min(shares, 0), strict=True)
            },
        )


def false_flags(graded: GradedSet, cache: Path, count: int, seed: int) -> list[float]:
    """The share of unmarked, untouched items with each flag, and with any of them."""
    evidence, marks, raised = graded.evidence(cache), graded.marks, []
    for draw in range(DRAWS):
        order = np.random.default_rng([seed, draw]).permutation(len(marks))
        fitted = fit(graded.rubric, evidence, [marks[row] for row in order[:count]])
        summaries = fitted.predict(evidence.take(order[count:])).summaries()
        raised += [[name in summary["flags"] for name in FLAGS] for summary in summaries]
    return [*np.mean(raised, axis=0), np.any(raised, axis=1).mean()]


def main() -> None:
    parser = argparse.ArgumentParser(description="Play tricks on the grader.")
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--set", default="asap4", help="the essays to play tricks with")
    parser.add_argument("--others", nargs="+", default=["asap1", "ellipse"], help="essays on other subjects")
    parser.add_argument("--only", choices=["tricks", "false-flags"])
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    # These have a data folder of their own, so the user's is left alone.
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    if options.only != "false-flags":
        others = [work["text"] for graded in load_sets(options.data, options.others) for work in graded.works]
        play_tricks(GradedSet.load(options.data / options.set), others, options.cache, options.seed)
    if options.only != "tricks":
        sets = load_sets(options.data)
        for count in MARKS:
            rates = {graded.name: false_flags(graded, options.cache, count, options.seed) for graded in sets}
            print_table(f"Untouched work, {count} marks", [*FLAGS, "any"], rates)


if __name__ == "__main__":
    main()
