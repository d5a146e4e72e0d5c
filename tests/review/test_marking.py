import re

import pytest

from grader.projects.marks import teaching_marks
from grader.projects.models import Audit, Item
from grader.projects.rubrics import change_rubric
from grader.review.audits import awaiting
from grader.runs.results import current_fit
from predictions.rubric import Rubric
from tests.support.desk import catch_up, open_desk, other_than, score_class, start_queue, url
from tests.support.factories import ESSAY_RUBRIC, make_item, make_mark, make_project, make_user
from tests.support.runs import add_essays


def provenance(item):
    mark = item.marks.latest("pk")
    return mark.chosen, mark.blind, mark.accepted


def test_marking_works_before_any_run_and_gives_a_final_grade(project, owner_client):
    item = make_item(project, "a", name="Ada Byron")
    sheet = open_desk(owner_client, project, "mark")
    assert "Ada Byron" not in sheet.text
    assert sheet.save(3, 4, comment="Strong close.").json() == {"saved": True}
    item.refresh_from_db()
    assert (item.grade_total, item.grade.comment) == (7, "Strong close.")
    assert provenance(item) == ("suggested", True, False)
    assert "Nothing more to mark" in open_desk(owner_client, project, "mark").text


def test_the_fits_first_suggestion_is_offered_with_nothing_of_its_prediction(project, owner_client):
    score_class(project)
    sheet = open_desk(owner_client, project, "mark")
    assert sheet.item.pk == current_fit(project).suggested[0]
    assert (sheet.scores, sheet.page.find_class("chance"), sheet.page.xpath("//mark")) == ([], [], [])
    assert "cripted" not in sheet.text


def test_the_meter_forecasts_the_error_after_more_marks(project, owner_client):
    score_class(project)
    expected = current_fit(project).report["total"]["more_marks"]["10"]
    meter = owner_client.get(url("meter", project))
    assert "8 marked" in meter.text
    assert float(re.search(r"with 10, ([\d.]+);", meter.text)[1]) == pytest.approx(expected, abs=0.006)


def test_a_small_class_is_asked_for_a_third_of_its_marks(project, owner_client):
    add_essays(project, 24)
    assert "About 8 teach" in owner_client.get(url("meter", project)).text
    add_essays(project, 100)
    assert "About 20 teach" in owner_client.get(url("meter", project)).text


def test_a_mark_is_not_blind_once_its_author_has_seen_the_prediction(project, owner_client):
    score_class(project)
    sheet = open_desk(owner_client, project, "mark")
    owner_client.get(url("item", project, sheet.item.pk))
    sheet.save(2, 2, blind="true")
    assert provenance(sheet.item) == ("suggested", False, False)


def test_items_whose_prediction_was_seen_are_offered_last(project, owner_client):
    score_class(project)
    seen = current_fit(project).suggested[0]
    owner_client.get(url("item", project, seen))
    assert open_desk(owner_client, project, "mark").item.pk != seen


def test_approving_what_was_shown_is_no_evidence_and_changing_it_is(project, owner_client):
    score_class(project)
    approved = start_queue(owner_client, project)
    approved.save()
    changed = open_desk(owner_client, project, "sitting")
    changed.save(*other_than(changed.scores))
    assert provenance(approved.item) == ("flagged", False, True)
    assert provenance(changed.item) == ("flagged", False, False)
    assert [mark.item for mark in teaching_marks(project).exclude(author=None)] == [changed.item]


def test_looking_again_or_adding_a_note_does_not_spoil_a_blind_mark(project, owner_client):
    score_class(project)
    blind = open_desk(owner_client, project, "mark")
    blind.save(2, 3)
    open_desk(owner_client, project, "grade", blind.item.pk).save()
    assert blind.item.marks.count() == 1
    open_desk(owner_client, project, "grade", blind.item.pk).save(comment="Checked on appeal.")
    assert blind.item.grade.comment == "Checked on appeal."
    assert provenance(blind.item) == ("suggested", True, False)


def test_a_save_sent_twice_is_stored_once_and_stays_undone(project, owner_client):
    item = make_item(project, "a")
    sheet = open_desk(owner_client, project, "mark")
    answers = [sheet.save(2, 2), sheet.save(2, 2), sheet.save(action="undo"), sheet.save(2, 2)]
    assert [answer.status_code for answer in answers] == [200] * 4
    assert (item.marks.count(), sheet.item.grade) == (1, None)
    assert open_desk(owner_client, project, "mark").item == item


@pytest.mark.parametrize(
    "fields",
    [
        {"score-0": 2.5},
        {"score-0": "nan"},
        {"score-1": ""},
        {"comment": "x" * 20_001},
        {"comment": "\0"},
        {"ticket": "x"},
    ],
)
def test_an_entry_that_cannot_be_a_grade_is_refused_with_a_reason(project, owner_client, fields):
    make_item(project, "a")
    answer = open_desk(owner_client, project, "mark").save(2, 2, **fields)
    assert answer.status_code == 409
    assert answer.json()["refusal"]
    assert not project.marks.exists()


def test_a_save_is_refused_when_the_text_was_replaced_meanwhile(project, owner_client):
    score_class(project)
    sheet = start_queue(owner_client, project)
    item = sheet.item
    item.set_work({"text": "Another essay altogether."})
    item.save()
    assert "text was replaced" in sheet.save().json()["refusal"]
    again = open_desk(owner_client, project, "sitting")
    assert (again.item, again.scores) == (item, [])
    assert "has been replaced since this was scored" in again.text


def test_a_save_is_refused_when_the_rubric_changed_meanwhile(project, owner_client):
    score_class(project)
    sheet = start_queue(owner_client, project)
    change_rubric(project, Rubric.from_dict(ESSAY_RUBRIC.to_dict() | {"task": "Another task."}))
    assert "rubric changed" in sheet.save().json()["refusal"]
    assert open_desk(owner_client, project, "sitting").scores == []


def test_a_save_for_an_item_since_left_out_or_deleted_says_so(project, owner_client):
    make_item(project, "a")
    sheet = open_desk(owner_client, project, "mark")
    project.items.update(state=Item.State.EXCLUDED)
    assert "left out" in sheet.save(2, 2).json()["refusal"]
    project.items.all().delete()
    assert "deleted" in sheet.save(2, 2).json()["refusal"]


def test_a_viewer_cannot_mark_even_with_a_reviewers_form(project, owner_client, client_for, viewer):
    item = make_item(project, "a")
    sheet = open_desk(owner_client, project, "mark")
    sheet.client = client_for(viewer)
    assert sheet.save(2, 2).status_code == 403
    assert sheet.client.get(url("grade", project, item.pk)).status_code == 403
    assert "Grade this" not in sheet.client.get(url("item", project, item.pk)).text


def test_one_projects_form_is_no_good_in_another(project, owner, owner_client):
    make_item(project, "a")
    sheet = open_desk(owner_client, project, "mark")
    sheet.project = make_project(owner)
    assert sheet.save(2, 2).status_code == 409


def test_a_skipped_item_waits_until_it_is_asked_for(project, owner_client):
    item = make_item(project, "a")
    open_desk(owner_client, project, "mark").save(action="skip")
    assert open_desk(owner_client, project, "mark").item is None
    owner_client.post(url("retake_skipped", project), {"pile": "mark"})
    assert open_desk(owner_client, project, "mark").item == item


def test_an_audits_item_shows_no_prediction_anywhere_until_it_is_marked_blind(project, owner_client):
    drawn = score_class(project)[0]
    audit = Audit.objects.create(project=project, purpose="trust")
    audit.items.add(drawn)
    link = url("item", project, drawn.pk)
    for address in (link, url("replies", project, drawn.pk), url("grade", project, drawn.pk)):
        assert "drawn for a random spot check" in owner_client.get(address, follow=True).text
    for address in (
        url("queue", project),
        url("confident", project),
        url("results", project) + "?sort=score",
    ):
        assert link not in owner_client.get(address).text
    assert "Hidden until marked blind" in owner_client.get(url("results", project)).text
    start_queue(owner_client, project)
    assert not drawn.turns.exists()

    sheet = open_desk(owner_client, project, "audit", audit.pk)
    assert (sheet.item, sheet.scores) == (drawn, [])
    sheet.save(1, 2)
    catch_up(project)
    assert provenance(drawn) == ("random", True, False)
    assert not awaiting(project).exists()
    assert "data-figure" in owner_client.get(link).text


def test_an_audit_mark_leaves_an_approved_grade_alone(project, owner_client):
    item = make_item(project, "a")
    make_mark(item, {"Ideas": 4, "Style": 4}, make_user("colleague"))
    audit = Audit.objects.create(project=project, purpose="trust")
    audit.items.add(item)
    sheet = open_desk(owner_client, project, "audit", audit.pk)
    assert sheet.scores == []
    sheet.save(1, 1)
    assert (sheet.item.grade_total, awaiting(project).count()) == (8, 0)


def test_blind_marking_hides_the_name_that_heads_the_work(project, owner_client):
    item = make_item(project, "a", name="Ada Byron")
    item.set_work({"text": "Ada Byron\n\nUniforms save time."}, {"text": "[name]\n\nUniforms save time."})
    item.save()

    blind = open_desk(owner_client, project, "mark")

    assert "Uniforms save time." in blind.text
    assert "Byron" not in blind.text
    assert open_desk(owner_client, project, "grade", item.pk).page.xpath("//article[contains(., 'Byron')]")
