import pickle

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.accuracy.simulation import plain_rubric, simulate
from predictions import Fit

PROJECT = simulate(plain_rubric(criteria=2, step=None), 80, state_width=10)
SAVED = PROJECT.fit(10).to_bytes()


@pytest.mark.parametrize(("count", "method"), [(0, "grader"), (60, "grader"), (10, "paper")])
def test_a_stored_fit_predicts_as_the_original(count, method):
    fitted = PROJECT.fit(count, method=method, boundaries=[10])
    loaded = Fit.from_bytes(memoryview(fitted.to_bytes()))
    assert loaded.predict(PROJECT.evidence).summaries() == fitted.predict(PROJECT.evidence).summaries()
    assert loaded.report() == fitted.report()


def test_a_frozen_fit_holds_no_keys_and_scores_other_items_the_same():
    fitted = Fit.from_bytes(SAVED)
    frozen, unmarked = fitted.frozen().to_bytes(), PROJECT.evidence.take(range(10, 80))
    assert b"item-" in SAVED
    assert b"item-" not in frozen
    assert Fit.from_bytes(frozen).predict(unmarked).records() == fitted.predict(unmarked).records()


@pytest.mark.parametrize("data", [b"", b"{}", SAVED[:-9], pickle.dumps({"a": 1})], ids=range(4))
def test_other_bytes_are_refused(data):
    with pytest.raises(ValueError, match="not a saved fit"):
        Fit.from_bytes(data)


@given(st.integers(0, 10_000))
def test_a_fit_with_a_damaged_array_is_refused(choice):
    arrays = safetensors.numpy.load(SAVED)
    names = sorted(name for name, array in arrays.items() if array.size and array.dtype == float)
    name = names[choice % len(names)]
    with pytest.raises(ValueError, match="damaged"):
        Fit.from_bytes(safetensors.numpy.save(arrays | {name: np.full_like(arrays[name], np.nan)}))
