from grader.projects.rubrics import change_rubric
from grader.runs.models import Call
from predictions.rubric import Rubric
from tests.support.desk import (
    catch_up,
    open_desk,
    other_than,
    page_of,
    score_class,
    start_queue,
    url,
    worried_by,
)
from tests.support.factories import ESSAY_RUBRIC
from tests.support.model_calls import REFUSAL
from tests.support.runs import shown
from tests.support.work import drain


def listed(client, project):
    return page_of(client.get(url("confident", project))).xpath("//input[@name='seal']/@value")


def approved_keys(project):
    return set(project.items.filter(grade__accepted=True).values_list("key", flat=True))


def troubled(call):
    return REFUSAL if call.text.startswith("Essay 9 ") else worried_by(10)(call)


def test_the_queue_opens_with_the_failure_and_the_concern_and_gives_their_reasons(project, owner_client):
    score_class(project, script=troubled)
    failed = start_queue(owner_client, project)
    assert (failed.item.key, failed.scores) == ("e9", [])
    assert shown(project)["e9"].error in failed.text
    failed.save(2, 2)
    worrying = open_desk(owner_client, project, "sitting")
    assert worrying.item.key == "e10"
    assert "The writer sounds unsafe." in worrying.text


def test_more_time_buys_a_longer_queue(project, owner_client):
    score_class(project, count=30)
    sizes = []
    for minutes in (2, 6):
        start_queue(owner_client, project, minutes)
        sizes.append(project.turns.count())
    assert sizes == [4, 11]


def test_a_refit_changes_the_suggestions_without_a_call_and_not_the_order(project, owner_client):
    score_class(project)
    sheet = start_queue(owner_client, project)
    order = list(project.turns.order_by("pk").values_list("item", flat=True))
    before, calls, seen = shown(project)["e13"].score, Call.objects.count(), []
    while sheet.item:
        seen.append(sheet.item.pk)
        sheet.save(*other_than(sheet.scores))
        drain()
        sheet = open_desk(owner_client, project, "sitting")
    assert seen == order
    assert shown(project)["e13"].score != before
    assert Call.objects.count() == calls


def test_bulk_approval_takes_only_confident_items_and_can_be_undone(project, owner_client):
    score_class(project, count=20, script=troubled)
    predictions = shown(project)
    confident = {
        key for key, each in predictions.items() if int(key[1:]) >= 8 and each.score and not each.flags
    }
    assert confident and not confident & {"e9", "e10"}
    seals = [*listed(owner_client, project), f"{predictions['e10'].item_id}:0", "nonsense"]
    page = page_of(owner_client.post(url("confident", project), {"seal": seals}, follow=True))
    assert approved_keys(project) == confident
    for item in project.items.filter(key__in=confident):
        assert item.grade_total == sum(
            part["level"] for part in predictions[item.key].summary["criteria"].values()
        )
        assert not item.grade.blind
    owner_client.post(url("undo_bulk", project), {"token": page.xpath("//button[@name='token']/@value")})
    assert project.items.exclude(grade=None).count() == 8


def test_a_large_approval_is_taken_back_by_a_worker(project, owner_client, monkeypatch):
    monkeypatch.setattr("grader.review.views.bulk.MANY_ITEMS", 2)
    score_class(project, count=20)
    owner_client.post(url("confident", project), {"everything": ""})
    drain()
    approved, token = approved_keys(project), project.marks.last().token
    answer = owner_client.post(url("undo_bulk", project), {"token": token}, follow=True)
    assert "Taking back the approvals" in answer.text and approved_keys(project) == approved != set()
    drain()
    assert not approved_keys(project)
    assert listed(owner_client, project)


def test_bulk_approval_passes_over_a_text_replaced_after_it_was_listed(project, owner_client):
    score_class(project)
    seals = listed(owner_client, project)
    item = project.items.get(pk=seals[0].partition(":")[0])
    item.set_work({"text": "Another essay altogether."})
    item.save()
    answer = owner_client.post(url("confident", project), {"seal": seals}, follow=True)
    assert "Left 1 alone" in answer.text
    assert item.key not in approved_keys(project)


def test_bulk_approval_passes_over_suggestions_that_moved_after_they_were_listed(project, owner_client):
    score_class(project)
    seals = listed(owner_client, project)
    project.marks.update(scores={"Ideas": 1, "Style": 4})
    catch_up(project)
    owner_client.post(url("confident", project), {"seal": seals})
    assert len(approved_keys(project)) < len(seals)


def test_nothing_is_approved_in_bulk_under_an_edited_rubric(project, owner_client):
    score_class(project)
    seals = listed(owner_client, project)
    change_rubric(project, Rubric.from_dict(ESSAY_RUBRIC.to_dict() | {"task": "Another task."}))
    answer = owner_client.post(url("confident", project), {"seal": seals}, follow=True)
    assert seals
    assert "rubric has changed" in answer.text
    assert approved_keys(project) == set()


def test_uncalibrated_drafts_are_not_offered_in_bulk(project, owner_client):
    score_class(project, marked=0)
    assert listed(owner_client, project) == []


def test_approving_all_the_rest_is_a_job_that_spares_unticked_items(project, owner_client):
    score_class(project, count=20)
    first, second, *rest = listed(owner_client, project)
    asked = {"everything": "", "listed": [first, second], "seal": [second]}
    assert "Approving the confident" in owner_client.post(url("confident", project), asked, follow=True).text
    drain()
    assert len(approved_keys(project)) == 1 + len(rest)
    assert listed(owner_client, project) == [first]
