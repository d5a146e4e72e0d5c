"""An import or a change of names that is cut short is finished by a worker, or says what is left."""

import errno

import pytest
from django.urls import reverse

from grader.intake import fixes, redaction
from grader.intake.loading import load_items
from grader.intake.roster import load_roster
from grader.intake.saving import ONE_TRANSACTION_ROWS
from grader.jobs import leases
from grader.jobs.models import Job
from grader.runs.control import start_run
from grader.runs.models import Call, Run
from tests.support.documents import zipped
from tests.support.runs import connect
from tests.support.work import drain, step

LONG = ONE_TRANSACTION_ROWS + 1


def table(rows):
    return "id,text\n" + "".join(f"{number},Words\n" for number in range(rows))


def crash_at(count, error=KeyboardInterrupt):
    def on_progress(stage, done, total):
        if stage == "Saving" and done >= count:
            raise error

    return on_progress


def pages_of(project, client):
    return [client.get(reverse(name, args=[project.pk])).text for name in ("intake:items", "runs:overview")]


def fail_once(monkeypatch, error):
    report, errors = leases.Lease.report, [error]

    def failing(lease, done, total, note=""):
        if note == "Saving" and errors:
            raise errors.pop()
        report(lease, done, total, note)

    monkeypatch.setattr(leases.Lease, "report", failing)


def test_a_short_table_is_stored_whole_or_not_at_all(project, save):
    with pytest.raises(KeyboardInterrupt):
        load_items(project, save("work.csv", table(600)), on_progress=crash_at(500))
    assert not (project.items.exists() or project.unfinished_imports.exists())


@pytest.mark.parametrize(
    ("name", "content", "reached", "total"),
    [
        ("work.csv", table(LONG), 500, LONG),
        ("work.zip", zipped({f"{number}.txt": "Words" for number in range(30)}), 20, 30),
    ],
    ids=["table", "zip"],
)
def test_a_part_of_an_import_is_announced_until_the_rest_comes(
    project, owner_client, save, name, content, reached, total
):
    with pytest.raises(KeyboardInterrupt):
        load_items(project, save(name, content), on_progress=crash_at(reached))
    notice = f"The import of {name} is not complete: it has reached {reached} of {total:,}."
    assert project.items.count() == reached
    assert all(notice in page for page in pages_of(project, owner_client))

    load_items(project, save(name, content))
    assert project.items.count() == total
    assert not any("not complete" in page for page in pages_of(project, owner_client))


def test_an_owner_may_settle_for_the_part(project, owner_client, save):
    with pytest.raises(KeyboardInterrupt):
        load_items(project, save("work.csv", table(LONG)), on_progress=crash_at(500))
    chosen = {"import": project.unfinished_imports.get().pk}
    page = owner_client.post(reverse("intake:dismiss_import", args=[project.pk]), chosen, follow=True)
    assert "500 of 500 ready" in page.text and "not complete" not in page.text


def test_a_long_table_in_a_small_file_is_finished_by_a_worker_after_a_crash(
    project, owner_client, send, monkeypatch
):
    fail_once(monkeypatch, RuntimeError())
    owner_client.post(send("work.csv", table(LONG)).request["PATH_INFO"])
    step()
    assert project.items.count() == 500
    drain()
    assert (project.items.count(), project.unfinished_imports.count()) == (LONG, 0)


def test_a_full_disk_says_that_a_part_came_in_and_offers_to_finish(project, owner_client, send, monkeypatch):
    fail_once(monkeypatch, OSError(errno.ENOSPC, "No space left on device"))
    address = send("work.csv", table(LONG)).request["PATH_INFO"]
    owner_client.post(address)
    drain()
    assert "Only a part was imported" in owner_client.get(address).text
    owner_client.post(address)
    drain()
    assert (project.items.count(), project.unfinished_imports.count()) == (LONG, 0)


NEW_NAMES = {
    "class list": lambda project, save: load_roster(project, save("class.csv", "Name\nZed Quill\n")),
    "rename": lambda project, save: fixes.set_names(project, project.items.get(key="2"), "Zed Quill", [], []),
    "late work": lambda project, save: fixes.paste(project, "Zed Quill", "Late."),
}


@pytest.mark.parametrize("add_name", NEW_NAMES.values(), ids=NEW_NAMES)
def test_a_large_project_calls_no_judge_until_a_worker_has_removed_a_new_name(
    project, owner_client, save, server, monkeypatch, add_name
):
    monkeypatch.setattr(redaction, "AT_ONCE_ITEMS", 1)
    load_items(project, save("work.csv", "id,text\n1,I asked Zed Quill.\n2,His.\n"))
    connect(project, server)
    run = start_run(project, None, use_encoder=False)
    while not Call.objects.exists():
        step()
    assert not server.calls

    add_name(project, save)
    assert project.items.get(key="1").model_work == {"text": "I asked Zed Quill."}
    assert all("names are being removed" in page for page in pages_of(project, owner_client))
    # Another worker has the job, and is slow.
    Job.objects.filter(name=redaction.JOB).update(state=Job.State.RUNNING)
    for _ in range(6):
        step()
    assert not server.calls

    Job.objects.filter(name=redaction.JOB).update(state=Job.State.WAITING)
    drain()
    run.refresh_from_db()
    assert run.state == Run.State.DONE
    assert "I asked [name]." in str(server.calls) and "Quill" not in str(server.calls)


def test_names_that_a_crashed_request_left_in_are_removed_by_a_worker(project, save, monkeypatch):
    load_items(project, save("work.csv", "id,text\n1,I asked Zed Quill.\n"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(redaction, "catch_up", lambda project: 1 / 0)
        NEW_NAMES["class list"](project, save)
    drain()
    assert project.items.get().model_work == {"text": "I asked [name]."}
