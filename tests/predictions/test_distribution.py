import numpy as np
import pytest
import scoringrules
from hypothesis import given
from hypothesis import strategies as st

from predictions import BarDistribution
from predictions.head.bins import Bins
from predictions.scales import Scale


def levels(*probs):
    values = np.arange(len(probs), dtype=float)
    return BarDistribution(values, values, np.array([probs], dtype=float))


@st.composite
def distributions(draw):
    """Three items over bins of which some have no width and some have gaps between them."""
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    count = draw(st.integers(2, 40))
    widths = random.random(count) * (random.random(count) < draw(st.sampled_from([0, 0.5, 1])))
    upper = np.cumsum(widths + 0.01 + random.random(count)) - 5
    return BarDistribution(upper - widths, upper, random.dirichlet(np.full(count, 0.5), size=3))


@given(distributions(), st.floats(0.001, 0.999))
def test_a_quantile_is_where_the_cdf_reaches_its_share(distribution, share):
    score = distribution.quantile(share)
    assert (distribution.cdf(score) >= share - 1e-6).all()
    assert (distribution.cdf(score, inclusive=False) <= share + 1e-6).all()


@given(distributions())
def test_samples_have_the_stated_mean_spread_and_coverage(distribution):
    samples = distribution.sample(4000, seed=1)
    span = distribution.upper[-1] - distribution.lower[0]
    assert samples.mean(axis=1) == pytest.approx(distribution.mean(), abs=0.03 * span)
    assert samples.std(axis=1) == pytest.approx(distribution.sd(), abs=0.03 * span)
    assert distribution[[0] * 4000].covered(samples[0]).mean() == pytest.approx(0.9, abs=0.03)


@given(distributions(), st.floats(-6, 30))
def test_crps_agrees_with_scoringrules(distribution, truth):
    shares = (np.arange(4000) + 0.5) / 4000
    ensemble = distribution[[0] * 4000].quantile(shares)
    expected = scoringrules.crps_ensemble(truth, ensemble, estimator="qd")
    assert distribution.crps(truth)[0] == pytest.approx(expected, abs=0.02)


@given(distributions())
def test_bars_keep_all_the_probability(distribution):
    bars = distribution.bars()
    assert len(bars.values) <= 25
    assert bars.probs.sum(axis=1) == pytest.approx(1)
    assert bars.probs.min() > -1e-12


def test_crps_of_a_uniform_and_of_a_certain_score_have_their_worked_values():
    uniform = BarDistribution(np.array([0.0]), np.array([1.0]), np.array([[1.0]]))
    assert uniform.crps(0.5) == pytest.approx(1 / 12)
    assert uniform.crps(0) == pytest.approx(1 / 3)
    assert levels(0, 1, 0).crps(2.5) == pytest.approx(1.5)


def test_a_certain_score_has_no_spread():
    certain = levels(0, 0, 1, 0)
    assert (certain.sd(), certain.entropy(), certain.median()) == (0, 0, 2)
    assert certain.interval(1) == (2, 2)


def test_expected_utility_weighs_each_score():
    assert levels(0.2, 0.3, 0.5).expected_utility(lambda score: score >= 1) == pytest.approx(0.8)


def test_a_level_on_the_edge_of_the_interval_counts_by_its_share_inside():
    assert levels(0.1, 0.88, 0.02)[[0, 0, 0]].covered([0, 1, 2]) == pytest.approx([0.5, 0.85 / 0.88, 0])


@pytest.mark.parametrize(
    ("probs", "modes"),
    [
        ((0.05, 0.45, 0.44, 0.06), [1]),
        ((0.45, 0.1, 0.4, 0.05), [0, 2]),
        ((0.35, 0.3, 0.35), [1]),
        ((0.9, 0.01, 0.09), [0]),
    ],
)
def test_two_peaks_need_a_trough_and_weight_on_both_sides(probs, modes):
    assert levels(*probs).modes() == [modes]


def test_many_evenly_likely_levels_show_no_false_peaks():
    assert len(levels(*[1 / 27] * 27).modes()[0]) == 1


def test_a_share_outside_0_to_1_is_refused():
    with pytest.raises(ValueError, match="between 0 and 1"):
        levels(0.5, 0.5).quantile(90)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_continuous_scale_has_1024_bins_that_crowd_where_the_marks_are(mirrored):
    bins = Bins.from_marks(Scale(-2, 2, None, mirrored), np.full(50, 0.3))
    assert len(bins.lower) == 1024
    assert (bins.lower[0], bins.upper[-1]) == (-2, 2)
    assert (bins.lower[1:] == bins.upper[:-1]).all()
    assert np.sum(np.abs(bins.lower - 1.2) < 0.3) > 2 * np.sum(np.abs(bins.lower - 0.2) < 0.15) * 2


def test_entropy_and_peaks_do_not_depend_on_where_the_bins_crowd():
    even, crowded = (
        Bins.from_marks(Scale(0, 10, None, False), np.array(marks)) for marks in ([], [0.1] * 50)
    )
    logits = -(((even.centres - 0.09) / 0.15) ** 2)[None] / 2
    first, second = even.distribution(logits), crowded.distribution(logits)
    assert first.entropy() == pytest.approx(second.entropy(), abs=0.01)
    assert first.modes() == second.modes()
