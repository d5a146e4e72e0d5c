"""What fewer rollouts or no encoder cost, and what marking the suggested items gains."""

from dataclasses import replace

import numpy as np

from benchmarks.accuracy.protocol import Figures, Study, averaged, grader, print_table

SUGGESTED = 20
BETWEEN_REFITS = 10


def calls(studies: list[Study]) -> None:
    """The marked items keep all their columns; the rest get as many as the fit asks for."""
    repeated = [study for study in studies if study.rollouts >= 3]
    for count in (20, 100):
        rows = {study.name: list(_thrifty(study, count).values()) for study in repeated}
        rows["mean"] = np.mean(list(rows.values()), axis=0).tolist()
        print_table(f"{count} marks", ["calls an item", "CCC", "CCC with every column", "inside 90%"], rows)


def _thrifty(study: Study, count: int) -> Figures:
    runs = []
    for marked, rest in study.splits(count):
        rollouts = study.evidence.rollouts.copy()
        rollouts[rest, :, 2 if study.rubric.task_kind.mirrored else 1 :] = np.nan
        bought = study.with_evidence(rollouts=rollouts).fit(marked).report()["useful_rollouts"]
        rollouts[rest, :, :bought] = study.evidence.rollouts[rest, :, :bought]
        thrifty = study.with_evidence(rollouts=rollouts)
        few, every = thrifty.assess(thrifty.fit(marked), rest), study.assess(study.fit(marked), rest)
        runs.append({"calls": bought, "ccc": few["ccc"], "every": every["ccc"], "coverage": few["coverage"]})
    return averaged(runs)


def helping(studies: list[Study], count: int = 50) -> None:
    """The encoder has read the marked items alone when it is asked whether it helps."""
    rows = {}
    for study in studies:
        reports = []
        for marked, rest in study.splits(count):
            assert study.evidence.states is not None
            states = study.evidence.states.copy()
            states[rest] = np.nan
            reports.append(study.with_evidence(states=states).fit(marked).report())
        full = grader(study, count)["ccc"]
        no_judge = study.with_evidence(rollouts=study.evidence.rollouts[:, :, :0])
        rows[study.name] = [
            full - grader(no_judge, count)["ccc"],
            np.mean([report["judge_helps"] is False for report in reports]),
            full - grader(study.with_evidence(states=None), count)["ccc"],
            np.mean([report["encoder_helps"] is False for report in reports]),
        ]
    header = ["CCC the judge adds", "reported useless", "CCC the encoder adds", "reported useless"]
    print_table(f"{count} marks", header, rows)


def suggestions(studies: list[Study]) -> None:
    """Each draw is a class made of a random 70% of the set, so that the suggestions differ."""
    rows = {}
    for study in studies:
        suggested: list[Figures] = []
        random: list[Figures] = []
        for members, _ in study.splits(round(0.7 * len(study.totals))):
            marks = [study.marks[row] for row in members]
            group = replace(
                study, evidence=study.evidence.take(members), marks=marks, totals=study.totals[members]
            )
            marked: list[int] = []
            while len(marked) < SUGGESTED:
                marked += map(
                    group.evidence.keys.index, group.fit(marked).suggest(group.evidence, BETWEEN_REFITS)
                )
            for runs, chosen in ((suggested, marked), (random, list(range(SUGGESTED)))):
                runs.append(group.assess(group.fit(chosen), np.delete(np.arange(len(members)), chosen)))
        rows[study.name] = [
            averaged(runs)[name] for name in ("ccc", "crps", "coverage") for runs in (suggested, random)
        ]
    rows["mean"] = np.mean(list(rows.values()), axis=0).tolist()
    header = ["CCC, suggested", "random", "CRPS / SD, suggested", "random", "inside 90%, suggested", "random"]
    print_table(f"{SUGGESTED} marks", header, rows)
