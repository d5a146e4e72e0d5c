import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import Ridge

from predictions import verdict
from predictions.verdict import Population, error_rate, estimate_preference, marks_to_settle, pair_features


def comparison(seed, size=400, lean=0.0, bias=0.0):
    random = np.random.default_rng(seed)
    human = np.clip(np.round(random.normal(lean, 1.1, size)), -2, 2)
    judged = np.clip(0.7 * human + bias + random.normal(0, 0.5, size), -2, 2)
    judged[random.random(size) < 0.1] = np.nan
    return human, (judged, *random.integers(50, 900, (2, size)))


def estimates(human, features, count, draws):
    population, random = Population.of(features), np.random.default_rng(0)
    audits = (random.choice(len(human), count, replace=False) for _ in range(draws))
    return [estimate_preference(population, features[rows], human[rows], 2, 0.05) for rows in audits]


def test_over_every_possible_audit_the_estimate_is_the_human_mean_however_biased_the_judge():
    human, evidence = comparison(1, size=11, bias=1.5)
    features = pair_features(*evidence)
    found = [
        estimate_preference(
            Population.of(features), features[list(rows)], human[list(rows)], 99, 0.05
        ).estimate
        for rows in itertools.combinations(range(11), 5)
    ]
    assert np.mean(found) == pytest.approx(human.mean(), abs=1e-12)


def test_the_closed_form_equals_refitting_without_each_mark():
    human, evidence = comparison(2, size=80)
    features, count = pair_features(*evidence), 25
    scaled = (features - features.mean(axis=0)) / [*features.std(axis=0)[:2], 1]
    totals = []
    for left_out in range(count):
        others = [row for row in range(count) if row != left_out]
        predicted = Ridge(verdict.SHRINKAGE).fit(scaled[others], human[others]).predict(scaled)
        unmarked = predicted.sum() - predicted[others].sum()
        totals.append(human[others].sum() + unmarked + (80 - count + 1) * (human - predicted)[left_out])
    found = estimate_preference(Population.of(features), features[:count], human[:count], 2, 0.05)
    assert found.estimate == pytest.approx(np.mean(totals) / 80)


def test_without_evidence_it_is_students_interval():
    marks, nothing = np.tile([-2.0, -1, 0, 1, 1], 20), np.zeros((100, 3))
    found = estimate_preference(Population(10**9, np.zeros(3), np.zeros(3)), nothing, marks, 2, 0.05)
    expected = stats.ttest_1samp(marks, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=0.002)


@given(st.integers(0, 10_000), st.integers(10, 60))
def test_swapping_the_systems_mirrors_the_result_exactly(seed, count):
    human, (judged, a, b) = comparison(seed, size=90, lean=0.3, bias=0.5)
    one, other = (
        estimate_preference(Population.of(features), features[:count], marks[:count], 2, 0.05)
        for features, marks in [(pair_features(judged, a, b), human), (pair_features(-judged, b, a), -human)]
    )
    assert (one.estimate, one.low, one.high) == (-other.estimate, -other.high, -other.low)


def test_the_interval_covers_with_nine_ties_in_ten_and_thirty_marks():
    human = np.repeat([0.0, -2.0], [900, 100])
    found = estimates(human, pair_features(*comparison(3, size=1000)[1]), 30, 600)
    assert np.mean([each.low <= human.mean() <= each.high for each in found]) >= 0.93


def test_the_interval_covers_when_the_audit_misses_the_few_pairs_that_one_side_failed():
    random = np.random.default_rng(7)
    human = np.repeat([-1.0, 0, 1, 2], [320, 320, 320, 40])
    judged = np.where(human == 2, np.nan, human + random.normal(0, 0.2, 1000))
    found = estimates(human, pair_features(judged, *np.ones((2, 1000))), 30, 600)
    assert np.mean([each.low <= human.mean() <= each.high for each in found]) >= 0.93


def test_a_good_but_biased_judge_narrows_the_interval_and_it_still_covers():
    human, evidence = comparison(4, lean=-0.2, bias=0.7)
    found = estimates(human, pair_features(*evidence), 60, 600)
    alone = estimates(human, np.zeros((400, 3)), 60, 100)
    assert np.mean([each.low <= human.mean() <= each.high for each in found]) >= 0.93
    assert np.mean([e.high - e.low for e in found]) < 0.75 * np.mean([e.high - e.low for e in alone])


def test_marking_every_pair_leaves_no_doubt_and_known_ties_dilute_the_mean():
    human, evidence = comparison(5, size=20)
    features = pair_features(*evidence)
    found = estimate_preference(Population.of(features, ties=60), features, human, 2, 0.05)
    assert found.low == found.high == pytest.approx(human.sum() / 80)


def test_all_the_looks_together_spend_at_most_six_per_cent():
    assert error_rate(0) == 0.05
    assert sum(map(error_rate, range(30))) <= 0.06


def test_a_smaller_difference_takes_more_marks_to_settle():
    marks, nothing = np.tile([-1.0, 1], 30), np.zeros((60, 3))
    population = Population(5000, np.zeros(3), np.zeros(3))
    small, large = (marks_to_settle(population, nothing, marks + lean, 2, 0.005) for lean in (0.1, 0.2))
    # (2.81 / 0.2)² marks in all, a little fewer for the finite population.
    assert 130 < large < 145 < small


def test_dealing_the_sides_by_a_coin_seldom_names_a_winner_even_where_there_is_one():
    human, evidence = comparison(6, size=60, lean=1, bias=0.5)
    assert 0.01 < verdict.false_winner_rate(pair_features(*evidence), human, 2) < 0.08
