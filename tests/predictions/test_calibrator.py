import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct

from predictions.calibration.calibrator import Prior, StateBasis, fit_line


def problem(seed, count, state_width, guesses):
    random = np.random.default_rng(seed)
    design, states = random.normal(size=(count, 3)), random.normal(size=(count, state_width))
    prior = Prior(
        means=random.normal(size=(guesses, 3)),
        variances=random.uniform(0.1, 2, (guesses, 3)),
        state_variances=random.choice([0.1, 1.0], guesses),
        noises=random.uniform(0.5, 2, guesses),
        noise_marks=5,
    )
    return design, states, random.normal(size=count), prior


@given(st.integers(0, 1000), st.integers(1, 15), st.sampled_from([0, 4, 30]))
def test_the_closed_form_equals_a_refit_without_the_mark(seed, count, state_width):
    design, states, marks, prior = problem(seed, count, state_width, guesses=6)
    _, left_out = fit_line(design, StateBasis.of(states), marks, prior)
    line, _ = fit_line(design[1:], StateBasis.of(states[1:]), marks[1:], prior)
    refitted = line.predict(design[:1], states[:1])
    assert left_out.mean[0] == pytest.approx(refitted.mean[0], abs=1e-7)
    if not state_width:
        assert left_out.variance[0] == pytest.approx(refitted.variance[0])


@given(st.integers(0, 1000), st.sampled_from([4, 30]))
def test_one_guess_is_scikit_learns_gaussian_process(seed, state_width):
    design, states, marks, prior = problem(seed, 15, state_width, guesses=1)
    line, _ = fit_line(design[:10], StateBasis.of(states[:10]), marks[:10], prior)
    scaled = np.hstack([design * np.sqrt(prior.variances), states * np.sqrt(prior.state_variances)])
    expected = design @ prior.means[0]
    process = GaussianProcessRegressor(DotProduct(0, "fixed"), alpha=1, optimizer=None)
    process.fit(scaled[:10], (marks - expected)[:10])
    assert line.predict(design, states).mean == pytest.approx(expected + process.predict(scaled), abs=1e-7)
