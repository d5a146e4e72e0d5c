"""Accuracy, intervals and flags on the graded sets, with the raw judge and the paper's MLP beside them."""

from collections import defaultdict

import numpy as np

from benchmarks.accuracy.protocol import Study, averaged, grader, print_table, raw_judge
from predictions import BarDistribution
from predictions.flags import FLAGS
from predictions.scales import total_scale

COUNTS = (10, 20, 100)
FEW_COUNTS = (1, 2, 3, 5, 10, 20, 50, 100)
TITLES = {
    "ccc": "CCC",
    "nmse": "NMSE",
    "crps": "CRPS / SD",
    "coverage": "Inside the 90% interval",
    "caught": "Worst errors caught",
}


def headline(studies: list[Study]) -> None:
    header = ["raw judge", "paper, 20", "paper, 100", *(f"Grader, {count}" for count in COUNTS)]
    runs = {study.name: [grader(study, count) for count in COUNTS] for study in studies}
    judged = [study for study in studies if study.rollouts]
    for study in judged:
        runs[study.name][:0] = [raw_judge(study), grader(study, 20, "paper"), grader(study, 100, "paper")]
    if judged:
        columns = zip(*(runs[study.name] for study in judged), strict=True)
        runs["mean of the judged sets"] = [averaged(column) for column in columns]
    for figure, title in TITLES.items():
        rows = {
            name: [""] * (len(header) - len(own)) + [run[figure] for run in own] for name, own in runs.items()
        }
        print_table(title, header, rows)


def no_marks(studies: list[Study]) -> None:
    rows = {}
    for study in (study for study in studies if study.rollouts):
        draft, histogram = grader(study, 0), raw_judge(study)
        uniform = _uniform(study).crps(study.totals).mean() / study.totals.std()
        rows[study.name] = [draft["coverage"], draft["crps"], uniform, histogram["crps"]]
    rows["mean"] = np.mean(list(rows.values()), axis=0).tolist()
    print_table("No marks", ["inside 90%", "CRPS / SD", "uniform's", "rollout histogram's"], rows)


def never_hurt(studies: list[Study]) -> None:
    rows = {
        study.name: [grader(study, count)["ccc"] - raw_judge(study, count)["ccc"] for count in FEW_COUNTS]
        for study in studies
        if study.rollouts
    }
    print_table("CCC minus the raw judge's", map(str, FEW_COUNTS), rows)


def flags(studies: list[Study], count: int = 20) -> None:
    """Errors are absolute, in standard deviations of the set's human scores."""
    flagged: dict[str, list[float]] = defaultdict(list)
    others: dict[str, list[float]] = defaultdict(list)
    rates: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for study in studies:
        for marked, rest in study.splits(count):
            summaries = study.fit(marked).predict(study.evidence.take(rest)).summaries()
            errors = (
                np.abs(study.totals[rest] - [summary["score"] for summary in summaries]) / study.totals.std()
            )
            masks = {name: np.array([name in summary["flags"] for summary in summaries]) for name in FLAGS}
            masks["any"] = np.any(list(masks.values()), axis=0)
            for name, mask in masks.items():
                rates[name][study.name].append(mask.mean())
                flagged[name] += errors[mask].tolist()
                # Each flagged item is set against the unflagged items of its own set.
                others[name] += [errors[~masks["any"]].mean()] * int(mask.sum())
    rows = {}
    for name, by_set in rates.items():
        means = [float(np.mean(own)) for own in by_set.values()]
        if flagged[name]:
            rows[name] = [np.mean(means), max(means), np.mean(flagged[name]), np.mean(others[name])]
    header = ["mean rate", "highest rate in a set", "error when flagged", "error with no flag"]
    print_table(f"Flag, {count} marks", header, rows)


def _uniform(study: Study) -> BarDistribution:
    scale = total_scale(study.rubric)
    lower, upper = ([scale.low], [scale.high]) if scale.levels is None else (scale.levels, scale.levels)
    return BarDistribution(
        np.array(lower), np.array(upper), np.full((len(study.totals), len(lower)), 1 / len(lower))
    )
