import re
from pathlib import Path

import pytest

from benchmarks.accuracy.simulation import plain_rubric
from predictions import grade

MANUAL = Path(__file__).parents[2] / "docs" / "method.md"
TEXTS = ["Short.", "A little longer than that.", "The longest answer of the three, by some way."]


def test_the_manuals_example_runs(capsys):
    example, names = re.search(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1], {}
    exec(example, names)
    assert len([line for line in example.splitlines() if line]) <= 10
    scores = names["results"].scores
    assert scores[1] < scores[2] < scores[0]
    assert capsys.readouterr().out


def test_criteria_go_by_name_and_pairs_by_their_fields():
    pairs = [{"answer_a": a, "answer_b": b} for a, b in zip(TEXTS, reversed(TEXTS), strict=True)]
    judge = {"c0": [[-2, -1], [0, 0], [2, None]], "c1": [-1, 0, 1]}
    scores = grade(plain_rubric(2, kind="pair"), pairs, judge, {0: {"c0": -2}}).scores
    assert scores[0] < scores[1] == 0 < scores[2]


@pytest.mark.parametrize(
    ("works", "judge", "marks", "message"),
    [
        (TEXTS, None, None, "nothing to learn from"),
        ([], [], None, "no works"),
        (["Fine.", "  "], [1, 2], None, "Work 1 is empty"),
        (TEXTS, [1, 2], None, "each of the 3 works"),
        (TEXTS, [1, 2, 30], None, "outside 0 to 10"),
        (TEXTS, {"style": [1, 2, 3]}, None, "'style', which is not in the rubric"),
        (TEXTS, [1, 2, 3], {3: 5}, "works are 0 to 2"),
    ],
)
def test_bad_input_is_named(works, judge, marks, message):
    with pytest.raises(ValueError, match=message):
        grade(plain_rubric(), works, judge, marks)
