from dataclasses import replace

import numpy as np
import pytest

from benchmarks.accuracy.simulation import plain_rubric, simulate, two_readings
from predictions import Rubric
from predictions.flags import FLAGS

NAMED = Rubric.from_dict(
    {
        "title": "Named",
        "criteria": [
            {
                "name": name,
                "min": 0,
                "max": 2,
                "levels": [
                    {"name": level, "points": points}
                    for points, level in enumerate(["Beginning", "Developing", "Proficient"])
                ],
            }
            for name in ("Ideas", "Style")
        ],
    }
)


def summaries_of(project, count, **options):
    return project.fit(count, **options).predict(project.evidence).summaries()


def with_flag(summaries, name):
    return np.array([name in summary["flags"] for summary in summaries])


@pytest.mark.parametrize("shown_by", ["split", "fence"])
@pytest.mark.parametrize("step", [1, None])
def test_two_peaks_finds_the_items_that_have_two_readings(shown_by, step):
    project, double = two_readings(shown_by, step, share=0.2, seed=100)
    summaries = summaries_of(project, 100)
    flagged = with_flag(summaries, "two-peaks")
    assert flagged[double].mean() >= 0.8
    assert flagged[~double].mean() <= 0.05
    assert "either" in FLAGS["two-peaks"].explain(project.rubric, summaries[flagged.argmax()])


@pytest.mark.parametrize("count", [0, 20])
@pytest.mark.parametrize("step", [10, 5, 1, None])
def test_a_steadily_wide_model_does_not_flag_the_whole_class(step, count):
    project = simulate(plain_rubric(step=step), rollouts=1, judge_error=1, text_signal=0)
    assert np.mean([bool(summary["flags"]) for summary in summaries_of(project, count)]) < 0.3


def test_an_item_that_the_judge_missed_is_uncertain():
    project = simulate(plain_rubric(), judge_error=0.02, text_signal=0)
    project.evidence.rollouts[-1] = np.nan
    assert with_flag(summaries_of(project, 30), "uncertain")[-1]


def test_torn_names_the_criterion_and_its_levels():
    summaries = summaries_of(simulate(NAMED), 30)
    torn = summaries[with_flag(summaries, "torn").argmax()]
    torn["criteria"]["Ideas"]["bars"], torn["criteria"]["Style"]["bars"] = [0.1, 0.8, 0.1], [0.15, 0.41, 0.44]
    assert "torn" in torn["flags"]
    assert FLAGS["torn"].explain(NAMED, torn) == "Style: torn between Developing (41%) and Proficient (44%)."


def test_only_items_near_a_boundary_are_flagged_for_it():
    project = simulate(plain_rubric(criteria=2))
    summaries = summaries_of(project, 30, boundaries=[12])
    near = [summary for summary in summaries if "near-boundary" in summary["flags"]]
    assert 10 < len(near) < 100
    assert all(9.5 < summary["score"] < 13.5 for summary in near)
    assert "your boundary at 12" in FLAGS["near-boundary"].explain(project.rubric, near[0])


def test_many_boundaries_do_not_flag_the_whole_class():
    summaries = summaries_of(simulate(plain_rubric(criteria=2)), 20, boundaries=[6, 9, 12, 15])
    assert 0.05 < with_flag(summaries, "near-boundary").mean() <= 0.15


@pytest.mark.parametrize("part", ["measures", "states"])
def test_work_unlike_the_marked_work_is_flagged_and_wider(part):
    project = simulate(plain_rubric(), state_width=40)
    fitted, usual = project.fit(20), project.evidence.take(range(100, 200))
    numbers = getattr(usual, part).copy()
    numbers[..., 1 if part == "measures" else 10 :] *= 20
    before, after = fitted.predict(usual), fitted.predict(replace(usual, **{part: numbers}))
    assert with_flag(before.summaries(), "unlike-marked").mean() < 0.03
    assert with_flag(after.summaries(), "unlike-marked").mean() > 0.9
    assert after.total.sd().mean() > 1.2 * before.total.sd().mean()


def test_a_welfare_concern_comes_first_in_the_queue():
    project = simulate(plain_rubric())
    project.evidence.signals[77] = frozenset({"welfare"})
    assert np.argmax([summary["priority"] for summary in summaries_of(project, 20)]) == 77


@pytest.mark.parametrize("name", FLAGS)
@pytest.mark.parametrize("rubric", [NAMED, plain_rubric(step=None)])
def test_every_flag_explains_itself_in_a_sentence(name, rubric):
    sentence = FLAGS[name].explain(rubric, summaries_of(simulate(rubric, 10), 0)[0])
    assert sentence[0].isupper()
    assert sentence.endswith(".")
