import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, r2_score

from predictions.metrics import calibrated_errors, ccc, nmse


@given(st.integers(0, 1000))
def test_ccc_and_nmse_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    human = random.integers(0, 6, 40)
    predicted = np.clip(human + random.integers(-1, 3, 40), 0, 5)
    # On whole numbers, CCC is quadratic weighted kappa.
    kappa = cohen_kappa_score(human, predicted, weights="quadratic", labels=range(6))
    assert ccc(human, predicted) == pytest.approx(kappa)
    assert nmse(human, predicted) == pytest.approx(1 - r2_score(human, predicted))


def test_figures_that_are_undefined_are_nan():
    assert np.isnan([ccc([], []), ccc([3, 3], [3, 3]), nmse([0.1] * 3, [1, 2, 3])]).all()


def test_calibration_forgives_a_steady_bias_but_not_a_mark_of_its_own():
    judge = np.arange(10.0)
    assert calibrated_errors(judge, judge + 2) == pytest.approx(0, abs=1e-9)
    marks = judge + 2
    marks[4] += 3
    assert calibrated_errors(judge, marks)[4] == pytest.approx(-3)


def test_a_comparison_is_calibrated_without_an_offset():
    judge = np.array([-1.0, 1, -1, 1])
    assert np.abs(calibrated_errors(judge, judge + 1, mirrored=True)).min() >= 1
