import pytest

from predictions.rubric import Rubric, RubricError


def rubric(kind="score", **criterion):
    return Rubric.from_dict(
        {"title": "T", "kind": kind, "criteria": [{"name": "a", "min": 0, "max": 10, **criterion}]}
    )


def test_uneven_levels_are_the_only_scores():
    levels = [{"name": name, "points": points} for name, points in [("Full", 10), ("None", 0), ("Some", 3)]]
    criterion = rubric(levels=levels).criteria[0]
    assert (criterion.values, criterion.nearest(6), criterion.label(3)) == ((0, 3, 10), 3, "Some")
    assert not criterion.allows(5)


def test_a_weight_of_zero_is_not_counted_or_needed():
    criteria = [{"name": name, "min": 0, "max": 5, "weight": weight} for name, weight in [("a", 2), ("b", 0)]]
    weighted = Rubric.from_dict({"title": "T", "criteria": criteria})
    assert [weighted.total(scores) for scores in ({"a": 3}, {"a": 3, "b": 5}, {"b": 5})] == [6, 6, None]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"max": 0}, "criterion 1: min must be below max"),
        ({"step": 3}, "must lead from min to max"),
        ({"step": 1e-320}, "over 1001 scores"),
        ({"max": float("inf")}, "criterion 1, max"),
        ({"stepp": 1}, "stepp"),
        ({"weight": 0}, "weight above 0"),
        ({"kind": "pair"}, "symmetric"),
        ({"kind": "essay"}, "score, pair, first-error"),
    ],
)
def test_a_faulty_rubric_names_its_fault(fault, message):
    with pytest.raises(RubricError, match=message):
        rubric(**fault)


def from_toml(lines):
    return Rubric.from_toml(f'title = "T"\n[[criteria]]\nname = "a"\n{lines}').criteria[0]


@pytest.mark.parametrize("ends", ["min = 0\nmax = 10\n", ""])
@pytest.mark.parametrize(
    "levels",
    [
        "levels = { Weak = 0, Fair = 7, Strong = 10 }",
        '[criteria.levels]\n0 = "Weak"\n7 = "Fair"\n10 = "Strong"',
        'levels = [["Weak", 0], [7, "Fair"], ["Strong", 10]]',
        'levels = [{ label = "Weak", value = 0 }, { name = "Fair", score = 7 }, ["Strong", 10]]',
        'levels = { Weak = { points = 0 }, 7 = { name = "Fair" }, Strong = { value = 10 } }',
    ],
)
def test_levels_are_read_however_they_are_written(ends, levels):
    criterion = from_toml(ends + levels)
    assert {value: criterion.label(value) for value in criterion.values} == {
        0: "Weak",
        7: "Fair",
        10: "Strong",
    }


def test_levels_without_points_are_placed_only_where_there_is_one_for_each_score():
    assert from_toml('min = 1\nmax = 3\nlevels = ["Weak", "Fair", "Strong"]').label(2) == "Fair"
    assert from_toml("levels = [0, 7, 10]").values == (0, 7, 10)
    with pytest.raises(RubricError, match=r"level 1, points: this is missing\. Write levels as"):
        from_toml('min = 0\nmax = 10\nlevels = ["Weak", "Fair", "Strong"]')


def test_a_level_is_found_at_a_step_that_its_points_only_round_to():
    levels = [{"name": "A third", "points": 0.3333}]
    criterion = {"name": "a", "min": 0, "max": 1, "step": 1 / 3, "levels": levels}
    [thirds] = Rubric.from_dict({"title": "T", "criteria": [criterion]}).criteria

    assert [thirds.label(score) for score in thirds.values] == ["0", "A third", "0.67", "1"]
    assert thirds.level_at(thirds.values[1]).name == "A third"
