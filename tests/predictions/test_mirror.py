import numpy as np
import pytest

from benchmarks.accuracy.simulation import Simulated, plain_rubric, simulate


def swapped(project):
    evidence = project.evidence
    mirror = project.with_evidence(
        rollouts=-evidence.rollouts[:, :, [1, 0, 3, 2]],
        measures=evidence.measures[:, ::-1],
        states=evidence.states[:, ::-1],
    )
    return Simulated(project.rubric, mirror.evidence, -project.human)


def mirrored(summary):
    negated = {name: 0 - summary[name] for name in ("score", "level", "mean")}
    ends = {"low": 0 - summary["high"], "high": 0 - summary["low"]}
    shape = {"bars": summary["bars"][::-1], "peaks": [0 - peak for peak in summary["peaks"][::-1]]}
    criteria = {name: mirrored(part) for name, part in summary.get("criteria", {}).items()}
    return summary | negated | ends | shape | ({"criteria": criteria} if criteria else {})


def pairs(step):
    rubric = plain_rubric(criteria=2, step=step, kind="pair")
    return simulate(rubric, 120, rollouts=4, rollout_noise=0.1, judge_bias=0.1, state_width=10)


@pytest.mark.parametrize("step", [1, None])
@pytest.mark.parametrize(("count", "method"), [(0, "grader"), (15, "grader"), (60, "grader"), (15, "paper")])
def test_swapping_the_two_files_mirrors_every_result_exactly(step, count, method):
    project = pairs(step)
    mirror = swapped(project)
    fitted, refitted = project.fit(count, method=method), mirror.fit(count, method=method)
    expected = [mirrored(summary) for summary in fitted.predict(project.evidence).summaries()]
    assert refitted.predict(mirror.evidence).summaries() == expected
    assert refitted.report() == fitted.report()
    assert refitted.suggest(mirror.evidence, 5) == fitted.suggest(project.evidence, 5)


@pytest.mark.parametrize("step", [1, None])
def test_one_fit_mirrors_a_swapped_pair(step):
    project = pairs(step)
    fitted = project.fit(60).frozen()
    expected = [mirrored(summary) for summary in fitted.predict(project.evidence).summaries()]
    assert fitted.predict(swapped(project).evidence).summaries() == expected


@pytest.mark.parametrize("step", [1, None])
def test_identical_answers_tie_for_certain(step):
    project = pairs(step).with_evidence(signals=[frozenset({"identical"})] * 60 + [frozenset()] * 60)
    tie = project.fit(80).predict(project.evidence).summaries()[0]
    assert [tie[name] for name in ("score", "level", "sd", "low", "high", "flags")] == [0, 0, 0, 0, 0, []]


def test_a_verdict_that_flips_with_the_order_is_flagged():
    project = pairs(1)
    rollouts = project.evidence.rollouts.copy()
    rollouts[:3] = np.array([[2, -2, 2, -2], [2, 2, -1, -1], [1, 0, 1, 0]])[:, None]
    project = project.with_evidence(rollouts=rollouts)
    summaries = project.fit(0).predict(project.evidence).summaries()
    assert ["order-flip" in summary["flags"] for summary in summaries[:3]] == [True, False, False]
