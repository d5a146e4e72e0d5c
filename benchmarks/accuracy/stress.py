"""Two peaks on simulations, and unlike work and awkward marks on the graded sets."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.accuracy.protocol import Figures, Study, averaged, print_table, raw_judge
from benchmarks.accuracy.simulation import two_readings
from predictions import Mark, fit

COUNT = 20


def two_peaks(studies: list[Study]) -> None:
    counts, rows = (20, 50, 100), {}
    for shown_by in ("split", "fence"):
        for scale, step in (("stepped", 1), ("continuous", None)):
            runs = []
            for draw in range(studies[0].draws):
                project, double = two_readings(shown_by, step, 0.2, seed=1000 * studies[0].seed + draw)
                for count in counts:
                    summaries = project.fit(count).predict(project.evidence).summaries()[count:]
                    flagged = np.array(["two-peaks" in summary["flags"] for summary in summaries])
                    runs.append([flagged[double[count:]].mean(), flagged[~double[count:]].mean()])
            rows[f"{shown_by}, {scale}"] = np.reshape(runs, (-1, 2 * len(counts))).mean(axis=0)
    print_table("Two peaks", [name for count in counts for name in (f"found, {count}", "others")], rows)


def unlike(studies: list[Study]) -> None:
    """Twenty unmarked items are given texts from another set, and keep their judge's scores."""
    singles, rows = [study for study in studies if not study.rubric.task_kind.mirrored], {}
    for study, other in zip(singles, [*singles[2:], *singles[:2]], strict=True):
        own, foreign = study.evidence, other.evidence
        assert own.states is not None and foreign.states is not None
        runs = []
        for marked, rest in study.splits(COUNT):
            measures, states = own.measures.copy(), own.states.copy()
            measures[rest[:COUNT]], states[rest[:COUNT]] = foreign.measures[:COUNT], foreign.states[:COUNT]
            mixed = study.with_evidence(measures=measures, states=states)
            fitted = mixed.fit(marked)
            before, after = (fitted.predict(each.take(rest[:COUNT])) for each in (own, mixed.evidence))
            flagged = ["unlike-marked" in summary["flags"] for summary in after.summaries()]
            runs.append([after.total.sd().mean() / before.total.sd().mean(), np.mean(flagged)])
        rows[f"{other.name} among {study.name}"] = np.mean(runs, axis=0)
    print_table("Unlike work", ["SD against the original's", "flagged as unlike"], rows)


def _one(study: Study, order: np.ndarray) -> tuple[Study, list[Mark]]:
    return study, [study.marks[order[0]]]


def _equal(study: Study, order: np.ndarray) -> tuple[Study, list[Mark]]:
    """Only items with the same total as the first."""
    return study, [study.marks[row] for row in order[study.totals[order] == study.totals[order[0]]][:COUNT]]


def _low(study: Study, order: np.ndarray) -> tuple[Study, list[Mark]]:
    low = order[study.totals[order] <= np.quantile(study.totals, 0.25)]
    return study, [study.marks[row] for row in low[:COUNT]]


def _wild(study: Study, order: np.ndarray) -> tuple[Study, list[Mark]]:
    best, *others = sorted(order[:COUNT], key=lambda row: -study.totals[row])
    lowest = {criterion.name: criterion.min for criterion in study.rubric.criteria}
    return study, [replace(study.marks[best], scores=lowest), *(study.marks[row] for row in others)]


def _partial(study: Study, order: np.ndarray) -> tuple[Study, list[Mark]]:
    """Each criterion is marked on every other item."""
    marks = [study.marks[row] for row in order[:COUNT]]
    return study, [
        replace(mark, scores=dict(list(mark.scores.items())[turn % 2 :: 2]))
        for turn, mark in enumerate(marks)
    ]


def _memorised(study: Study, order: np.ndarray) -> tuple[Study, list[Mark]]:
    """The prompt was tuned on half of the marks, and the judge now repeats those exactly."""
    rollouts, marks = study.evidence.rollouts.copy(), [study.marks[row] for row in order[:COUNT]]
    for turn, row in enumerate(order[: COUNT // 2]):
        rollouts[row] = [[marks[turn].scores[name]] for name in study.rubric.names]
        marks[turn] = replace(marks[turn], shaped_prompt=True)
    return study.with_evidence(rollouts=rollouts), marks


AWKWARD: dict[str, Callable[[Study, np.ndarray], tuple[Study, list[Mark]]]] = {
    "one mark": _one,
    "all equal": _equal,
    "only low": _low,
    "one wild": _wild,
    "partly marked": _partial,
    "half memorised": _memorised,
}


def awkward(studies: list[Study]) -> None:
    runs = {study.name: [_spoilt(study, spoil) for spoil in AWKWARD.values()] for study in studies}
    rows = {name: [run["coverage"] for run in own] for name, own in runs.items()}
    rows["mean"] = np.mean(list(rows.values()), axis=0).tolist()
    print_table("Inside the 90% interval", AWKWARD, rows)
    gains = {
        study.name: [run["ccc"] - raw_judge(study)["ccc"] for run in runs[study.name]]
        for study in studies
        if study.rollouts
    }
    print_table("CCC minus the raw judge's", AWKWARD, gains)


def _spoilt(study: Study, spoil: Callable[[Study, np.ndarray], tuple[Study, list[Mark]]]) -> Figures:
    runs = []
    for first, rest in study.splits(COUNT):
        spoilt, marks = spoil(study, np.r_[first, rest])
        unmarked = np.flatnonzero(~np.isin(study.evidence.keys, [mark.key for mark in marks]))
        runs.append(spoilt.assess(fit(study.rubric, spoilt.evidence, marks), unmarked))
    return averaged(runs)
