import numpy as np
import pytest

from benchmarks.accuracy.simulation import plain_rubric, simulate
from predictions import Mark, fit
from predictions.metrics import ccc

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PROJECT = simulate(plain_rubric(criteria=2), state_width=20, seed=3)
MARKS = PROJECT.marks(300)
LOWEST = [MARKS[row] for row in np.argsort(PROJECT.totals)[:15]]
AWKWARD = {
    "one mark": MARKS[:1],
    "all equal": [mark for mark in MARKS if set(mark.scores.values()) == {5}][:15],
    "only low marks": LOWEST,
    "one wild mark": [*MARKS[:15], Mark(LOWEST[0].key, {"c0": 10, "c1": 10})],
    "one criterion never marked": [Mark(mark.key, {"c0": mark.scores["c0"]}) for mark in MARKS[:20]],
    "no item fully marked": [
        Mark(mark.key, {f"c{row % 2}": mark.scores[f"c{row % 2}"]}) for row, mark in enumerate(MARKS[:30])
    ],
}


def total_after(marks, project=PROJECT, **options):
    return fit(project.rubric, project.evidence, marks, **options).predict(project.evidence).total


def agreement_after(marks):
    return ccc(PROJECT.totals, fit(PROJECT.rubric, PROJECT.evidence, marks).predict(PROJECT.evidence).scores)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_marks_give_intervals_that_still_hold(name):
    assert total_after(AWKWARD[name]).covered(PROJECT.totals).mean() > 0.7


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_marks_give_finite_results_by_the_papers_method(name):
    assert np.isfinite(total_after(AWKWARD[name], method="paper").probs).all()


def test_marks_from_the_bottom_of_the_class_do_not_drag_the_rest_down():
    zeros = [Mark(mark.key, {"c0": 0, "c1": 0}) for mark in LOWEST]
    assert agreement_after(zeros) > agreement_after([]) - 0.05


def test_one_wild_mark_among_a_few_hardly_turns_the_scores():
    wild = Mark(LOWEST[0].key, {"c0": 10, "c1": 10})
    assert agreement_after([*MARKS[:4], wild]) > agreement_after(MARKS[:4]) - 0.015


def test_two_people_who_disagree_widen_the_distributions():
    def shifted(by):
        return [Mark(m.key, {c: np.clip(s + by, 0, 10) for c, s in m.scores.items()}) for m in MARKS[:20]]

    agreed, disputed = total_after(MARKS[:20] * 2), total_after(shifted(-2) + shifted(2))
    assert agreed.probs == pytest.approx(total_after(MARKS[:20]).probs)
    assert disputed.sd().mean() > 1.3 * agreed.sd().mean()


@pytest.mark.parametrize("items", [1, 2, 8])
def test_a_tiny_project_of_identical_work_is_scored(items):
    evidence = PROJECT.evidence.take([0] * items)
    copies = PROJECT.with_evidence(**vars(evidence) | {"keys": PROJECT.evidence.keys[:items]})
    assert (total_after(MARKS[:items], copies).sd() > 0.5).all()


@pytest.mark.parametrize("shaped", [20, 40])
def test_marks_that_shaped_the_prompt_flatter_neither_intervals_nor_the_report(shaped):
    rollouts = PROJECT.evidence.rollouts.copy()
    rollouts[:shaped] = PROJECT.human[:shaped, :, None]
    memorised = PROJECT.with_evidence(rollouts=rollouts)
    marks = [Mark(mark.key, mark.scores, shaped_prompt=row < shaped) for row, mark in enumerate(MARKS[:40])]
    fitted = fit(PROJECT.rubric, memorised.evidence, marks)
    assert fitted.predict(memorised.evidence).total.covered(PROJECT.totals)[40:].mean() > 0.83
    assert fitted.report()["total"]["marks"] == 40 - shaped
