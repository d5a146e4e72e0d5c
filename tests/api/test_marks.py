import pytest

from grader.projects.models import Audit
from grader.review.audits import audit_marks
from tests.api.clients import Api
from tests.support.runs import add_essays

LOW = {"scores": {"Ideas": 1, "Style": 1}}


@pytest.fixture
def send(api, project):
    add_essays(project, 2)

    def sent(*marks, by=api, status=None):
        whole = [{"item": "e0", "scores": {"Ideas": 3, "Style": 3}, **mark} for mark in marks]
        return by(f"POST /projects/{project.pk}/marks", {"marks": whole}, status)

    return sent


def grade(project):
    return project.items.get(key="e0").grade_total


def test_a_repeated_mark_is_stored_once_and_a_correction_is_appended(api, send, project):
    assert send({})[0]["id"] == send({})[0]["id"]
    (correction,) = send(LOW)
    assert grade(project) == 2

    api(f"DELETE /projects/{project.pk}/marks/{correction['id']}")

    history = api(f"GET /projects/{project.pk}/marks?id=e0")["items"]
    assert [(mark["current"], bool(mark["undone_at"])) for mark in history] == [(True, False), (False, True)]
    assert grade(project) == 6


def test_another_persons_grade_is_overruled_only_on_purpose(send, project, reviewer):
    (theirs,) = send({})
    colleague = Api(reviewer)

    assert "owner has graded" in send(LOW, by=colleague, status=409)["detail"]
    send({**LOW, "second_opinion": True}, by=colleague)
    assert grade(project) == 6
    send({**LOW, "replaces": theirs["id"]}, by=colleague)
    send({})
    assert grade(project) == 2
    colleague(f"DELETE /projects/{project.pk}/marks/{theirs['id']}", status=404)


def test_the_first_of_several_raters_gives_the_grade(send, project):
    marks = send({"rater": "Ann"}, {"rater": "Bo", **LOW})

    assert [(mark["marker"], mark["second_opinion"]) for mark in marks] == [("Ann", False), ("Bo", True)]
    assert grade(project) == 6


@pytest.mark.parametrize(
    "bad", [{"item": "nobody"}, {"scores": {"Ideas": 2.5}}, {"scores": {"Ideas": True}}, {"audit": True}]
)
def test_one_bad_mark_stores_none(send, project, bad):
    send({"item": "e1"}, bad, status=422)

    assert not project.marks.exists()


def test_only_a_mark_sent_for_an_audit_counts_for_it(send, project):
    Audit.objects.create(project=project, purpose="trust").items.add(project.items.get(key="e0"))

    send({})
    assert not audit_marks(project).exists()
    send({"audit": True, **LOW})
    send({"audit": True, **LOW})
    send({"audit": True}, status=422)

    assert [mark.scores for mark in audit_marks(project)] == [LOW["scores"]]
    assert grade(project) == 6
