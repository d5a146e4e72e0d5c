from django.urls import reverse

from grader.projects.models import Item, Mark
from grader.reports.storing import fresh_report
from tests.reports.scored import mark_all, scored_class
from tests.support.factories import make_item


def test_approved_grades_are_told_apart_from_drafts_and_the_weakest_criterion_comes_first(
    project, owner_client
):
    scored_class(project)
    report = fresh_report(project, "summary")
    style, ideas = report["criteria"]
    assert (report["approved"], report["drafts"], report["total"]["approved_mean"]) == (20, 20, 4)
    assert (style["name"], style["approved"]) == ("Style", [10, 10, 0, 0])
    assert ideas["approved"] == ideas["drafts"] == [5, 5, 5, 5]
    page = owner_client.get(reverse("reports:summary", args=[project.pk])).text
    assert "20 of these scores are drafts" in page
    assert page.count("Weakest") == 1


def test_unscored_work_is_no_zero_and_a_student_left_out_counts_nowhere(project):
    graded, excluded, _ = (make_item(project, key) for key in "abc")
    mark_all(
        project, {item: {"Ideas": 4, "Style": 3} for item in (graded, excluded)}, chosen=Mark.Chosen.IMPORTED
    )
    project.items.filter(pk=excluded.pk).update(state=Item.State.EXCLUDED)
    report = fresh_report(project, "summary")
    assert (report["approved"], report["unscored"], report["total"]["mean"]) == (1, 1, 7)


def test_a_total_on_a_boundary_gets_the_higher_grade(project):
    project.boundaries = [{"name": "Pass", "total": 5}]
    marks = {make_item(project, str(style)): {"Ideas": 2, "Style": style} for style in (2, 3, 4)}
    mark_all(project, marks, chosen=Mark.Chosen.IMPORTED)
    bands = fresh_report(project, "summary")["bands"]
    assert [(band["name"], band["approved"]) for band in bands] == [("Pass", 2), ("Below Pass", 1)]
