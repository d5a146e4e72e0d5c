import pytest
from playwright.sync_api import expect

from grader.projects.grid import Grid
from grader.projects.models import Project
from grader.projects.rubrics import change_rubric
from grader.projects.starters import STARTERS, starter
from predictions.rubric import Rubric
from tests.support.browser import assert_accessible
from tests.support.factories import make_item, make_mark


def saved(project):
    return Project.objects.get(pk=project.pk).rubric


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_passes_through_the_grid_unchanged(name):
    rubric = starter(name)
    assert Grid.of(rubric).to_rubric(rubric.kind) == rubric


@pytest.mark.front_end
def test_a_teacher_builds_a_rubric_with_uneven_points(page):
    page.goto("/")
    assert_accessible(page)
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name", exact=True).fill("Cells <b>quiz</b>")
    page.get_by_label("Short answer").check()
    assert_accessible(page)
    page.get_by_role("button", name="Create project").click()
    page.get_by_role("button", name="Add a level").click()
    page.locator("[name=row0-level3-name]").fill("Excellent")
    points = page.locator("[name=row0-level3-points]")
    points.fill("12.5")
    assert points.evaluate("box => box.scrollWidth <= box.clientWidth")
    page.get_by_role("button", name="Add a criterion").click()
    expect(page.get_by_label("Criterion name")).to_have_count(2)
    page.get_by_role("button", name="Save rubric").click()
    expect(page.get_by_role("alert")).to_have_text("Criterion 2 needs a name.")
    assert_accessible(page)
    page.locator("[name=row1-name]").fill("Diagram")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The rubric is saved.")).to_be_visible()
    rubric = Project.objects.get().rubric
    assert (rubric.title, rubric.names) == ("Cells <b>quiz</b>", ["Answer", "Diagram"])
    assert rubric.criteria[1].values == (0, 1, 2, 12.5)


def test_marks_follow_a_renamed_criterion_and_grades_change_only_when_confirmed(page, project):
    item = make_item(project, "1")
    make_mark(item, {"Ideas": 4, "Style": 1})
    page.goto(f"/projects/{project.pk}/rubric/")
    page.locator("[name=row0-name]").fill("Argument")
    page.locator("[name=row0-weight]").fill("2")
    page.get_by_role("button", name="Save rubric").click()
    expect(page.get_by_role("alert")).to_contain_text("1 approved grade.")
    assert saved(project).names == ["Ideas", "Style"]
    page.get_by_role("button", name="Save it all the same").click()
    expect(page.get_by_text("The rubric is saved.")).to_be_visible()
    item.refresh_from_db()
    assert (item.grade_total, item.grade.scores) == (9, {"Argument": 4, "Style": 1})


def test_a_criterion_that_takes_a_removed_ones_name_keeps_its_own_scores(project):
    mark = make_mark(make_item(project, "1"), {"Ideas": 4, "Style": 1})
    data = project.rubric.to_dict()
    only = Rubric.from_dict({**data, "criteria": [{**data["criteria"][0], "name": "Style"}]})
    change_rubric(project, only, renamed={"Ideas": "Style"}, confirmed=True)
    mark.refresh_from_db()
    assert mark.scores == {"Style": 4, "Style (removed)": 1}
