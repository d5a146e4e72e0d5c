from grader.projects.rubrics import change_rubric
from predictions.rubric import Rubric
from tests.support.factories import make_item, make_project
from tests.support.runs import run_to_the_end, shown


def rubric_to(top):
    return Rubric.from_dict({"title": "Essay", "criteria": [{"name": "Ideas", "min": 0, "max": top}]})


def test_a_files_score_that_an_edit_leaves_off_the_scale_is_a_failure_and_not_full_marks(owner):
    project = make_project(owner, rubric_to(10))
    make_item(project, "middling", recorded={"Ideas": [5.0, None]})
    make_item(project, "weak", recorded={"Ideas": [1.0, 2.0]})
    change_rubric(project, rubric_to(4))

    run_to_the_end(project)

    middling, weak = (shown(project)[key] for key in ("middling", "weak"))
    assert (middling.score, weak.score) == (None, 1.5)
    assert "scale" in middling.error
