import numpy as np
import pytest

from benchmarks.accuracy.simulation import plain_rubric, simulate


def report(count, kind="score", **options):
    return simulate(plain_rubric(kind=kind, step=None), **options).fit(count).report()


def test_rollouts_are_bought_only_from_a_noisy_judge_that_matters():
    assert report(40, rollout_noise=0.01)["useful_rollouts"] == 1
    assert report(40, rollout_noise=0.15, judge_error=0.02)["useful_rollouts"] == 3
    assert report(40, rollout_noise=0.15, judge_error=1)["useful_rollouts"] == 1


@pytest.mark.parametrize("count", [0, 40])
def test_a_pair_always_takes_both_orders(count):
    assert report(count, kind="pair", rollouts=4)["useful_rollouts"] == 2


def test_evidence_that_adds_nothing_is_reported_as_such():
    useless_judge = report(80, judge_error=3, text_signal=0.6, state_width=20)
    assert (useless_judge["judge_helps"], useless_judge["encoder_helps"]) == (False, True)
    useless_encoder = report(80, text_signal=0, state_width=20)
    assert (useless_encoder["judge_helps"], useless_encoder["encoder_helps"]) == (True, False)


def test_a_few_marks_are_too_few_to_tell():
    few = report(4, state_width=20)
    assert (few["judge_helps"], few["encoder_helps"]) == (None, None)


def test_more_marks_buy_more_when_there_are_few():
    few, many = (report(count)["total"]["more_marks"] for count in (5, 45))
    assert few["0"] > few["5"] > few["20"]
    assert few["20"] / few["0"] < many["20"] / many["0"] <= 1


def test_suggestions_are_unmarked_varied_and_not_suspect():
    project = simulate(plain_rubric())
    project.evidence.signals[100:200] = [frozenset({"padded"})] * 100
    rows = [project.evidence.keys.index(key) for key in project.fit(5).suggest(project.evidence, 12)]
    assert len(set(rows)) == 12
    assert not set(rows) & {*range(5), *range(100, 200)}
    assert np.std(project.totals[rows]) > 0.8 * np.std(project.totals)
    assert project.fit(300).suggest(project.evidence, 3) == []
