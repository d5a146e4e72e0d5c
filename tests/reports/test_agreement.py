import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from predictions import agreement
from predictions.agreement import MEETS, MISSES, TOO_FEW, Figure, standing

LEVELS = [0, 2, 3, 7]


def marked(seed, count):
    random = np.random.default_rng(seed)
    human = random.choice(LEVELS, count).astype(float)
    return human, np.clip(0.8 * human + 1 + random.normal(0, 1.2, count), 0, 7)


@given(st.integers(0, 10_000), st.integers(12, 80))
def test_the_figures_agree_with_scikit_learn_and_scipy(seed, count):
    human, suggested = marked(seed, count)
    theirs, ours = (np.abs(scores[:, None] - LEVELS).argmin(axis=1) for scores in (human, suggested))
    r = stats.pearsonr(human, suggested).statistic
    shift = (human.mean() - suggested.mean()) / np.sqrt(human.std() * suggested.std())
    scale = human.std() / suggested.std()
    expected = {
        "kappa": metrics.cohen_kappa_score(theirs, ours, weights="quadratic", labels=range(4)),
        "exact": metrics.accuracy_score(theirs, ours),
        "adjacent": np.mean(np.abs(theirs - ours) < 2),
        "nmse": 1 - metrics.r2_score(human, suggested),
        "correlation": r,
        # Lin's own form: precision times a correction for scale and shift.
        "ccc": r * 2 / (scale + 1 / scale + shift**2),
        "difference": suggested.mean() - human.mean(),
        "standardised_difference": (suggested.mean() - human.mean()) / stats.tstd(human),
    }
    figures = agreement.agreement(human, suggested, LEVELS)
    assert {name: figure.value for name, figure in figures.items()} == pytest.approx(expected, abs=1e-9)
    assert all(figure.low <= figure.value <= figure.high for figure in figures.values())


def test_the_intervals_agree_with_scipy():
    human, suggested = marked(1, 40)
    share, gap = agreement.share(14, 20), agreement.agreement(human, suggested, None)["difference"]
    assert (share.low, share.high) == pytest.approx(
        tuple(stats.binomtest(14, 20).proportion_ci(method="wilson"))
    )
    assert (gap.low, gap.high) == pytest.approx(
        tuple(stats.ttest_rel(suggested, human).confidence_interval())
    )
    fisher, explained = (
        stats.pearsonr(human, suggested).confidence_interval(),
        agreement.explained(human, suggested),
    )
    assert (explained.low, explained.high) == pytest.approx((fisher.low**2, fisher.high**2))


def test_the_interval_for_concordance_holds_the_truth_at_twenty_marks():
    human, suggested = marked(0, 3000)
    truth = agreement.association(human, suggested)["ccc"].value
    found = [agreement.association(*marked(seed, 20))["ccc"] for seed in range(1, 201)]
    assert np.mean([figure.low <= truth <= figure.high for figure in found]) >= 0.92


def test_a_few_perfect_matches_prove_nothing_and_many_do():
    few, many = (np.resize(LEVELS, count).astype(float) for count in (8, 80))
    assert standing("kappa", agreement.agreement(few, few, LEVELS)["kappa"]) == TOO_FEW
    assert standing("kappa", agreement.agreement(many, many, LEVELS)["kappa"]) == MEETS


def test_a_limit_is_missed_only_when_the_whole_interval_misses_it():
    assert standing("ccc", Figure(0.5, 0.3, 0.75)) == TOO_FEW
    assert standing("ccc", Figure(0.5, 0.3, 0.65)) == MISSES
    assert standing("group_gap", Figure(0.3, 0.15, 0.45)) == MISSES
    assert standing("group_gap", None) == TOO_FEW


@pytest.mark.parametrize("human", [[3.0], [3.0] * 20])
def test_one_mark_or_equal_marks_give_no_correlation(human):
    figures = agreement.agreement(np.array(human), np.array(human), LEVELS)
    assert figures["ccc"] is figures["kappa"] is figures["standardised_difference"] is None
    assert figures["exact"].value == 1


def test_a_group_that_is_marked_down_has_a_gap_and_a_tiny_group_has_no_figure():
    human, suggested = marked(2, 400)
    suggested[:100] -= 1.5
    gap = agreement.group_gap(human, suggested, range(100))
    assert gap.value == pytest.approx(
        (stats.zscore(suggested, ddof=1) - stats.zscore(human, ddof=1))[:100].mean()
    )
    assert standing("group_gap", gap) == MISSES
    assert agreement.group_gap(human, suggested, range(4)) is None


def test_a_level_on_the_edge_of_an_interval_counts_by_its_share_inside():
    bars = np.array([[0.1, 0.8, 0.1]] * 2)
    assert agreement.held_by_intervals(bars, np.array([0, 1]), [0.9, 0.4]) == pytest.approx([1.5, 0.5])
