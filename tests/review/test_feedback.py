import pytest

from grader.review.feedback import StudentFeedback, feedback_for
from tests.support.desk import Sheet, judge, open_desk, other_than, score_class, url
from tests.support.factories import make_item, make_mark

DRAFT = "Scripted feedback."


def outgoing(project, item):
    return feedback_for(project, project.items.filter(pk=item.pk)).get(item.pk)


@pytest.fixture
def sheet(project, owner_client):
    return open_desk(owner_client, project, "grade", score_class(project)[0].pk)


def test_a_draft_goes_out_only_once_its_scores_are_approved(project, sheet):
    assert outgoing(project, sheet.item) is None
    sheet.save()
    assert outgoing(project, sheet.item) == StudentFeedback(DRAFT, held=False)


def test_changing_a_score_holds_the_feedback_until_it_is_rewritten(project, owner_client, sheet):
    sheet.save(*other_than(sheet.scores))
    assert outgoing(project, sheet.item) == StudentFeedback(DRAFT, held=True)
    rewrite = Sheet(owner_client, project, owner_client.post(url("feedback", project), follow=True))
    assert rewrite.item == sheet.item
    rewrite.save(feedback="Answer the objection.")
    assert outgoing(project, sheet.item) == StudentFeedback("Answer the objection.", held=False)
    assert sheet.item.marks.count() == 1


def test_feedback_can_be_kept_for_the_new_scores(project, sheet):
    sheet.save(*other_than(sheet.scores), feedback_fits="on")
    assert outgoing(project, sheet.item) == StudentFeedback(DRAFT, held=False)


def test_a_grade_changed_elsewhere_holds_a_persons_feedback_too(project, sheet):
    sheet.save(2, 2, feedback="Good start.")
    make_mark(sheet.item, {"Ideas": 4, "Style": 2})
    assert outgoing(project, sheet.item) == StudentFeedback("Good start.", held=True)


def test_emptied_feedback_does_not_fall_back_to_the_judges(project, sheet):
    sheet.save(feedback="")
    assert outgoing(project, sheet.item) is None


def test_an_unread_draft_goes_with_a_blind_mark_only_if_the_judge_gave_the_same_scores(project):
    agreed, disputed = (make_item(project, key, {"text": f"Essay {key}. quality=1.0"}) for key in "ab")
    make_mark(agreed, {"Ideas": 4, "Style": 4})
    make_mark(disputed, {"Ideas": 4, "Style": 3})
    judge(project)
    assert [outgoing(project, item).held for item in (agreed, disputed)] == [False, True]
