import pytest

from grader.intake.errors import IntakeError
from grader.intake.rubrics import parse_rubrics, read_rubric, read_rubrics

CANVAS = """\
Rubric Name,Criteria Name,Criteria Description,Criteria Enable Range,\
Rating Name,Rating Description,Rating Points,Rating Name,Rating Description,Rating Points
Essay,Ideas,A claim,false,Strong,Clear,10,Fair,Vague,"6,5",Missing,,0
Essay,Style,,true,Good,,5,Weak,,2
"""
TOML = 'title = "Redação"\n[[criteria]]\nname = "Ideas"\nmin = 0\nmax = 4\nstep = 1\n'


def levels(criterion):
    return [(level.name, level.points, level.description) for level in criterion.levels]


@pytest.mark.parametrize(
    "text",
    [
        "Criteria\tWeak (1)\tStrong (4)\nIdeas\tVague\t3 sources\n",
        "\tStrong - 4 pts\tWeak - 1 pt\tScore\r\nIdeas\t3 sources\tVague\t\r\nTotal\t\t\t/4\r\n",
        "Weak (1)\tStrong (4)\nIdeas\tVague\t3 sources",
        "My rubric\n\nCriteria\tWeak\tStrong\n\t1\t4\nIdeas\tVague\t3 sources\n",
        'Criteria\tWeak\tStrong\nIdeas\t"1 pt\nVague"\t3 sources (4 points)\n',
        "| Criteria | **Weak** (1) | Strong (4) |\n|---|:-:|---|\n| **Ideas** | Vague | 3 sources |\n",
        "Criteria;1 = Weak;4 = Strong\nIdeas;Vague;3 sources\n",
        "Strong （4）\tWeak （1）\tCriteria\n3 sources\tVague\tIdeas\n",
        "Level\tIdeas\n4 Strong\t3 sources\n1 Weak\tVague\n",
    ],
)
def test_a_pasted_table_is_read_however_it_is_laid_out(text):
    (criterion,) = parse_rubrics(text)[0].criteria
    assert (criterion.name, levels(criterion)) == (
        "Ideas",
        [("Weak", 1, "Vague"), ("Strong", 4, "3 sources")],
    )


def test_named_levels_without_points_count_up_from_the_weakest():
    (rubric,) = parse_rubrics("\tExcellent\tGood\tPoor\nIdeas: The claim\ta\tb\tc\n")
    assert levels(rubric.criteria[0]) == [("Poor", 1, "c"), ("Good", 2, "b"), ("Excellent", 3, "a")]
    assert rubric.criteria[0].description == "The claim"


def test_ranges_and_percentages_give_the_total_that_the_table_means():
    (rubric,) = parse_rubrics("\tLow (0-5)\tHigh (6–10)\nIdeas (70%)\ta\tb\nStyle (30%)\tc\td\n")
    assert (rubric.names, rubric.max_total, rubric.criteria[0].values) == (
        ["Ideas", "Style"],
        100,
        tuple(range(11)),
    )


def test_canvass_csv_keeps_every_level_despite_its_repeated_headings(save):
    rubric = read_rubric(save("rubric.csv", CANVAS.encode("utf-8-sig")))
    ideas, style = rubric.criteria
    assert levels(ideas) == [("Missing", 0, ""), ("Fair", 6.5, "Vague"), ("Strong", 10, "Clear")]
    assert (rubric.title, ideas.values, style.values) == ("Essay", (0, 6.5, 10), (0, 1, 2, 3, 4, 5))


def test_a_file_of_several_rubrics_offers_each(save):
    path = save("rubric.csv", CANVAS + "Lab,Method,,,Yes,,1,No,,0\n")
    assert [rubric.title for rubric in read_rubrics(path)] == ["Essay", "Lab"]
    with pytest.raises(IntakeError, match="several rubrics"):
        read_rubric(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_toml_is_read_as_editors_save_it(save, encoding):
    assert read_rubric(save("r.TOML", TOML.replace("\n", "\r\n").encode(encoding))).title == "Redação"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Just a sentence", "No table was found"),
        ("\tRed\tBlue\nIdeas\ta\tb", "Give every level its points"),
        ("Criteria\tOnly (1)\nIdeas\ta", "at least two levels"),
        ("\tA (1)\tB (1)\tC (2)\nIdeas\ta\tb\tc", "two levels have the same points"),
        (CANVAS.replace(",10,", ",ten,"), "Row 2: the points for “Strong”"),
        (TOML.replace("max = 4", "max = -1"), "min must be below max"),
    ],
)
def test_a_rubric_that_cannot_be_read_says_what_to_change(text, message):
    with pytest.raises(IntakeError, match=message):
        parse_rubrics(text)
