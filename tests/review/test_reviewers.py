from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from grader.projects.models import Role
from grader.review.models import Feedback
from tests.support.desk import open_desk, score_class, start_queue, url
from tests.support.factories import make_item, make_mark, make_user


def queue_of(project, user):
    return list(project.turns.filter(user=user).order_by("pk").values_list("item", flat=True))


def test_two_reviewers_get_queues_with_no_item_in_common(project, owner, owner_client, reviewer, client_for):
    score_class(project)
    start_queue(owner_client, project, minutes=1)
    start_queue(client_for(reviewer), project)
    assert (len(queue_of(project, owner)), len(queue_of(project, reviewer))) == (2, 4)
    assert not set(queue_of(project, owner)) & set(queue_of(project, reviewer))


def test_people_marking_at_once_mark_each_item_once(transactional_db, project, client_for):
    for number in range(18):
        make_item(project, f"e{number}")
    clients = [client_for(make_user(f"marker{number}", project, Role.REVIEWER)) for number in range(4)]

    def mark_all(client):
        statuses = []
        while (sheet := open_desk(client, project, "mark")).item:
            statuses.append(sheet.save(2, 3).status_code)
        connection.close()
        return statuses

    with ThreadPoolExecutor(4) as pool:
        statuses = [status for own in pool.map(mark_all, clients) for status in own]
    assert statuses == [200] * 18
    assert project.marks.count() == project.items.filter(grade_total=5).count() == 18


def test_an_item_left_open_for_long_goes_to_someone_else(project, owner_client, reviewer, client_for):
    item = make_item(project, "a")
    open_desk(owner_client, project, "mark")
    assert "someone else's screen" in open_desk(client_for(reviewer), project, "mark").text
    project.turns.update(held_until=timezone.now() - timedelta(seconds=1))
    assert open_desk(client_for(reviewer), project, "mark").item == item
    assert open_desk(owner_client, project, "mark").item is None


def collide(project, first, second):
    item = make_item(project, "a")
    early, late = (open_desk(client, project, "grade", item.pk) for client in (first, second))
    early.save(4, 4)
    return late, late.save(1, 1).json()


def test_the_later_of_two_saves_is_told_and_may_overrule(project, owner_client, reviewer, client_for):
    late, answer = collide(project, owner_client, client_for(reviewer))
    assert answer["refusal"].startswith("owner graded this in the meantime. They gave Ideas: Advanced")
    assert late.item.grade_total == 8
    late.save(1, 1, ticket=answer["overrule"])
    assert (late.item.grade_total, late.item.marks.count()) == (2, 2)


def test_deferring_keeps_their_grade_and_my_mark(project, owner_client, reviewer, client_for):
    late, answer = collide(project, owner_client, client_for(reviewer))
    late.save(1, 1, ticket=answer["defer"])
    assert late.item.grade_total == 8
    assert late.item.marks.get(author=reviewer).second_opinion


def test_feedback_rewritten_by_a_colleague_is_not_overwritten(project, owner_client, reviewer, client_for):
    item = make_item(project, "a")
    make_mark(item, {"Ideas": 2, "Style": 2})
    mine, untouched, theirs = (
        open_desk(client, project, "grade", item.pk)
        for client in (owner_client, owner_client, client_for(reviewer))
    )
    theirs.save(feedback="Their words.")
    assert untouched.save().status_code == 200
    assert "reviewer rewrote the feedback" in mine.save(feedback="My words.").json()["refusal"]
    assert Feedback.objects.get().text == "Their words."


def test_several_people_give_blind_second_opinions_on_one_item(project, owner_client, reviewer, client_for):
    item = make_item(project, "a")
    open_desk(owner_client, project, "mark").save(4, 4, comment="Top of the class.")
    third = make_user("third", project, Role.REVIEWER)
    sheets = [open_desk(client_for(user), project, "second") for user in (reviewer, third)]
    for sheet in sheets:
        assert (sheet.item, sheet.scores) == (item, [])
        assert "Top of the class" not in sheet.text
        sheet.save(2, 3)
    assert sheets[0].item.grade_total == 8
    assert item.marks.filter(second_opinion=True, blind=True, current=True).count() == 2
    assert open_desk(owner_client, project, "second").item is None


def test_only_its_author_can_undo_a_mark(project, owner_client, reviewer, client_for):
    item = make_item(project, "a")
    mark = make_mark(item, {"Ideas": 2, "Style": 2}, reviewer)
    assert owner_client.post(url("undo", project, item.pk), {"mark": mark.pk}).status_code == 404
    record = client_for(reviewer).post(url("undo", project, item.pk), {"mark": mark.pk}, follow=True)
    assert "Undone" in record.text
    assert project.items.get().grade is None
