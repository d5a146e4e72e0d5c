import pytest

from grader.projects.marks import GradeChanged, MarkError, add_marks, save_mark, teaching_marks, undo_mark
from grader.projects.models import Mark
from tests.support.factories import make_item, make_mark


@pytest.fixture
def item(project):
    return make_item(project, "1")


def unsaved(item, author, ideas, **fields):
    return Mark(
        item=item, author=author, scores={"Ideas": ideas, "Style": 2}, chosen="picked", blind=True, **fields
    )


def test_a_correction_keeps_the_first_mark_and_undo_restores_it(project, item, owner):
    first = make_mark(item, {"Ideas": 1, "Style": 2}, owner)
    second = make_mark(item, {"Ideas": 4, "Style": 2}, owner)
    assert (item.grade_total, list(teaching_marks(project))) == (6, [second])
    undo_mark(project, second)
    item.refresh_from_db()
    assert (item.grade_total, list(teaching_marks(project)), item.marks.count()) == (3, [first], 2)


def test_a_partial_mark_teaches_but_is_no_grade(project, item):
    mark = make_mark(item, {"Ideas": 3})
    assert not item.is_approved
    assert list(teaching_marks(project)) == [mark]


def test_an_accepted_suggestion_is_a_grade_but_teaches_nothing(project, item):
    make_mark(item, {"Ideas": 3, "Style": 3}, blind=False, accepted=True)
    assert item.grade_total == 6
    assert not teaching_marks(project).exists()


def test_a_mark_on_replaced_work_stands_but_no_longer_teaches(project, item):
    make_mark(item, {"Ideas": 3, "Style": 3})
    item.set_work({"text": "A second draft."})
    item.save()
    assert item.grade_total == 6
    assert not teaching_marks(project).exists()


def test_no_one_overwrites_a_grade_that_they_have_not_seen(project, item, owner, reviewer):
    theirs = save_mark(project, unsaved(item, owner, 1), seen_grade_id=None)
    with pytest.raises(GradeChanged, match="owner graded this"):
        save_mark(project, unsaved(item, reviewer, 4), seen_grade_id=None)
    save_mark(project, unsaved(item, reviewer, 4), seen_grade_id=theirs.pk)
    item.refresh_from_db()
    assert item.grade_total == 6


def test_a_second_opinion_teaches_and_leaves_the_grade(project, item, owner, reviewer):
    save_mark(project, unsaved(item, owner, 1), seen_grade_id=None)
    save_mark(project, unsaved(item, reviewer, 4, second_opinion=True), seen_grade_id=None)
    item.refresh_from_db()
    assert (item.grade_total, teaching_marks(project).count()) == (3, 2)


def test_a_retried_save_is_stored_once(project, item, owner):
    saves = [save_mark(project, unsaved(item, owner, 1, token="t"), seen_grade_id=None) for _ in range(2)]
    assert saves[0] == saves[1] == item.marks.get()


@pytest.mark.parametrize("score", [0, 2.5, float("nan"), "3", True, None, 10**400])
def test_a_score_off_the_scale_stores_nothing(project, item, owner, score):
    with pytest.raises(MarkError, match="Ideas"):
        add_marks(project, [unsaved(item, owner, 2), unsaved(item, owner, score)])
    assert not item.marks.exists()
