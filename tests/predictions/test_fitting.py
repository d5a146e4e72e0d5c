import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.accuracy.simulation import plain_rubric, simulate
from predictions import Fit, Mark, Rubric, bar_values, fit
from predictions.json_codec import decode_json, encode_json
from predictions.metrics import ccc, nmse

ESSAYS = simulate(plain_rubric(criteria=4), 400, judge_bias=0.12, state_width=20)
SHORT = simulate(plain_rubric(), 200)
UNEVEN = Rubric.from_dict(
    {
        "title": "Uneven",
        "criteria": [
            {
                "name": "idea",
                "min": 0,
                "max": 10,
                "weight": 2.5,
                "levels": [{"name": f"Level {points}", "points": points} for points in (0, 5, 6, 10)],
            },
            {"name": "style", "min": 1, "max": 2, "step": 1 / 3},
            {"name": "effort", "min": 0, "max": 100, "weight": 0},
        ],
    }
)


def test_twenty_marks_remove_the_judges_bias():
    scores = ESSAYS.fit(20).predict(ESSAYS.evidence).scores
    raw = ESSAYS.evidence.rollouts.mean(axis=2).sum(axis=1)
    assert nmse(ESSAYS.totals, scores) < 0.5 * nmse(ESSAYS.totals, raw)


@pytest.mark.parametrize("mark_count", [1, 5, 40])
def test_a_weak_judge_that_gives_noise_changes_no_prediction(mark_count):
    noisy = ESSAYS.with_evidence(rollouts=np.random.default_rng(0).permutation(ESSAYS.evidence.rollouts))
    unjudged = ESSAYS.with_evidence(rollouts=ESSAYS.evidence.rollouts[:, :, :0])

    fitted = Fit.from_bytes(noisy.fit(mark_count, weak_judge=True).to_bytes())

    expected = unjudged.fit(mark_count).predict(unjudged.evidence).records()
    assert fitted.predict(noisy.evidence).records() == expected
    assert fitted.report()["judge_unused"]
    assert "raw-judge" in fitted.report()["total"]["stages"]


@pytest.mark.parametrize("mark_count", [0, 40])
def test_a_weak_judge_is_used_with_no_marks_and_when_the_marks_show_that_it_helps(mark_count):
    assert ESSAYS.fit(mark_count, weak_judge=True).to_bytes() == ESSAYS.fit(mark_count).to_bytes()


def test_the_totals_interval_holds_although_criteria_err_together():
    predictions = ESSAYS.fit(40).predict(ESSAYS.evidence)
    assert 0.84 < predictions.total.covered(ESSAYS.totals).mean() < 0.96
    independent = sum(distribution.variance() for distribution in predictions.criteria.values())
    assert predictions.total.variance().mean() > 2 * independent.mean()


def test_with_no_marks_the_draft_is_the_judges_score_with_a_wide_interval():
    fitted = ESSAYS.fit(0)
    predictions = fitted.predict(ESSAYS.evidence)
    assert predictions.scores == pytest.approx(ESSAYS.evidence.rollouts.mean(axis=2).sum(axis=1))
    assert predictions.total.covered(ESSAYS.totals).mean() > 0.85
    assert not fitted.report()["calibrated"]


@pytest.mark.parametrize("method", ["grader", "paper"])
@pytest.mark.parametrize("count", [0, 1, 30])
@pytest.mark.parametrize("rubric", [UNEVEN, plain_rubric(2, step=None), plain_rubric(step=0.1)])
def test_every_result_is_well_formed(rubric, count, method):
    project = simulate(rubric, 40)
    fitted = project.fit(count, method=method)
    predictions = fitted.predict(project.evidence)
    for record, summary in zip(predictions.records(), predictions.summaries(), strict=True):
        for part in (record, *record["criteria"].values()):
            assert sum(part["probs"]) == pytest.approx(1)
            assert part["values"] == sorted(set(part["values"]))
            assert np.dot(part["values"], part["probs"]) == pytest.approx(part["mean"], abs=0.05)
        scores = {name: part["score"] for name, part in record["criteria"].items()}
        assert record["score"] == summary["score"] == pytest.approx(rubric.total(scores), abs=1e-4)
        assert len(summary["bars"]) == len(bar_values(rubric))
        for criterion in rubric.criteria:
            part = summary["criteria"][criterion.name]
            assert criterion.allows(part["level"])
            assert criterion.min <= part["low"] <= part["high"] <= criterion.max
            assert len(part["bars"]) == len(bar_values(rubric, criterion.name))
    assert decode_json(encode_json(fitted.report())) == fitted.report()


def test_an_item_gets_the_same_result_alone_or_in_any_batch(monkeypatch):
    fitted = ESSAYS.fit(20)
    together = fitted.predict(ESSAYS.evidence).summaries()
    for row in (3, 250):
        assert fitted.predict(ESSAYS.evidence.take([row])).summaries() == [together[row]]
    monkeypatch.setattr("predictions.results.BATCH", 70)
    assert fitted.predict(ESSAYS.evidence).summaries() == together
    assert fitted.predict(ESSAYS.evidence.take([])).records() == []


@pytest.mark.parametrize("method", ["grader", "paper"])
def test_a_marked_item_is_predicted_without_its_own_mark(method):
    def score_when_marked(score):
        marks = [Mark("item-0", {"c0": score}), *SHORT.marks(12)[1:]]
        return fit(SHORT.rubric, SHORT.evidence, marks, method=method).predict(SHORT.evidence).scores[0]

    assert score_when_marked(0) == pytest.approx(score_when_marked(10), abs=0.25)


def test_without_a_judge_the_text_alone_is_used():
    project = simulate(plain_rubric(), rollouts=0, state_width=20, text_signal=1)
    assert ccc(project.totals, project.fit(20).predict(project.evidence).scores) > 0.7


def test_less_evidence_gives_a_wider_distribution():
    project = simulate(plain_rubric(), judge_error=0.01, rollout_noise=0.12, state_width=20)
    fitted, evidence = project.fit(40), project.evidence
    widths = [
        fitted.predict(replace(evidence, **changes)).total.sd()[40:].mean()
        for changes in (
            {},
            {"rollouts": evidence.rollouts[:, :, :1]},
            {"rollouts": evidence.rollouts[:, :, :0]},
            {"rollouts": evidence.rollouts[:, :, :0], "states": None},
        )
    ]
    assert widths == sorted(set(widths))


def test_states_on_the_marked_items_alone_are_enough():
    states = ESSAYS.evidence.states.copy()
    states[30:] = np.nan
    partly = ESSAYS.with_evidence(states=states)
    assert ccc(ESSAYS.totals, partly.fit(30).predict(partly.evidence).scores) > 0.75


def test_a_criterion_that_the_judge_never_scores_borrows_from_the_others():
    rollouts = ESSAYS.evidence.rollouts.copy()
    rollouts[:, 0] = np.nan
    partly = ESSAYS.with_evidence(rollouts=rollouts, states=None)
    assert ccc(ESSAYS.human[:, 0], partly.fit(60).predict(partly.evidence).criteria["c0"].mean()) > 0.7


def test_the_papers_method_learns_a_curved_judge():
    project = simulate(plain_rubric(step=None), judge_error=0.02, text_signal=0)
    curved = project.with_evidence(rollouts=10 * (project.evidence.rollouts / 10) ** 3)
    paper, ours = (curved.fit(120, method=method) for method in ("paper", "grader"))
    stages = ours.report()["total"]["stages"]
    assert nmse(project.totals, paper.predict(curved.evidence).scores) < stages["judge-alone"]["nmse"]
    assert ours.model.estimator.calibrations[0].share > 0.2


def test_the_library_needs_neither_django_nor_torch_for_a_few_marks():
    code = (
        "import sys; from benchmarks.accuracy.simulation import *; simulate(plain_rubric()).fit(20);"
        "assert not {'django', 'torch', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("marks", "options", "message"),
    [
        ([Mark("item-0", {"spelling": 3})], {}, "'spelling', which is not in the rubric"),
        ([Mark("item-0", {"c0": 11})], {}, "outside 0 to 10"),
        ([], {"method": "magic"}, "one of grader, paper"),
    ],
)
def test_bad_input_is_named(marks, options, message):
    with pytest.raises(ValueError, match=message):
        fit(SHORT.rubric, SHORT.evidence, marks, **options)


def test_marks_that_the_judge_has_not_reached_still_teach():
    project = simulate(plain_rubric(), judge_bias=0.2, state_width=20, text_signal=1)
    project.evidence.rollouts[1:20] = np.nan
    fitted = project.fit(20)
    assert nmse(project.totals[20:], fitted.predict(project.evidence).scores[20:]) < 0.4
    assert fitted.report()["judge_helps"] is None


def test_a_judge_that_is_only_noise_costs_little():
    project = simulate(plain_rubric(), judge_error=3, state_width=20, text_signal=1)
    assert ccc(project.totals, project.fit(20).predict(project.evidence).scores) > 0.7


def test_a_total_with_a_continuous_part_may_take_any_value_in_its_reach():
    criteria = [{"name": "steps", "min": 0, "max": 4, "step": 1}, {"name": "free", "min": 0, "max": 5}]
    project = simulate(Rubric.from_dict({"title": "Mixed", "criteria": criteria}), 30, judge_error=0.01)
    records = project.fit(10).predict(project.evidence).records()
    assert [record["level"] for record in records] == [record["score"] for record in records]
