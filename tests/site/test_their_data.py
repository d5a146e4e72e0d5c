"""Deletion, logs and a full disk."""

import logging
import random
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import OperationalError, connection

from grader.jobs.leases import MAX_ATTEMPTS
from grader.logs import DiscreetFormatter
from grader.projects import deletion
from grader.projects.models import Project
from grader.runs.control import start_run
from grader.runs.distributions import loaded
from grader.runs.models import Reading
from grader.runs.results import current_fit
from tests.support.factories import make_item, make_mark
from tests.support.model_server import ModelServer
from tests.support.runs import add_essays, connect, run_to_the_end
from tests.support.work import drain, step

TELLTALE = "Xylophonist"


@pytest.fixture
def student(transactional_db, project):
    """Marked and scored, so that a raw reply quotes the work and the fit knows it."""
    add_essays(project, 20, marked=12)
    item = make_item(
        project, f"{TELLTALE}-1", {"text": f"{TELLTALE} thinks that uniforms are dull."}, name=TELLTALE
    )
    make_mark(item, {"Ideas": 2, "Style": 2}, comment=f"Spoke to {TELLTALE}.")
    with ModelServer() as server:
        connect(project, server)
        run_to_the_end(project)
    assert {"Item", "Mark", "Call"} <= set(places_holding(TELLTALE))
    assert item.key in loaded(current_fit(project)).model.marked.keys
    return item


def places_holding(text):
    places = [
        model.__name__
        for model in apps.get_models()
        if any(
            text in repr(bytes(v) if isinstance(v, memoryview) else v) for row in rows_of(model) for v in row
        )
    ]
    return places + [file.name for file in sqlite_files() if text.encode() in file.read_bytes()]


def sqlite_files():
    database = Path(connection.settings_dict["NAME"])
    return list(database.parent.glob(f"{database.name}*")) if connection.vendor == "sqlite" else []


def rows_of(model):
    return model._default_manager.values_list()


def test_deleting_a_student_leaves_nothing_of_theirs(project, student, owner_client):
    owner_client.post(f"/projects/{project.pk}/items/{student.pk}/delete/")
    drain()
    assert places_holding(TELLTALE) == []
    assert Reading.objects.count() == project.items.count() == 20
    assert [len(loaded(fit).model.marked.keys) for fit in project.fits.all()] == [12]


def test_deleting_a_project_needs_its_name_and_then_leaves_nothing(project, student, owner_client):
    owner_client.post(f"/projects/{project.pk}/settings/delete/", {"title": "Another"})
    assert Project.objects.exists()
    owner_client.post(f"/projects/{project.pk}/settings/delete/", {"title": project.title})
    assert not Project.objects.exists()
    drain()
    assert places_holding(TELLTALE) == places_holding("uniforms") == []


@pytest.mark.own_stack
def test_no_stray_copy_of_a_deleted_name_stays_in_sqlites_file(transactional_db, project, owner_client):
    chance = random.Random(1)
    items = add_essays(project, 600)
    # Names in no order, and rows that grow, make SQLite move rows from page to page.
    for item in chance.sample(items, len(items)):
        item.name = f"{chance.random():.6f} {TELLTALE} {item.pk}."
        item.save(update_fields=["name"])
    for item in items[::2]:
        deletion.delete_item(project, item)
    drain()
    stored = b"".join(file.read_bytes() for file in sqlite_files())
    assert [item for item in items if item.name.encode() in stored] == items[1::2]


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(deletion, "MANY_ITEMS", 10)


def test_a_large_project_is_out_of_reach_at_once_and_a_worker_erases_it(
    project, student, large, owner_client
):
    with ModelServer() as server:
        connect(project, server)
        start_run(project, None, use_encoder=False)
        owner_client.post(f"/projects/{project.pk}/settings/delete/", {"title": project.title})
        assert "Item" in places_holding(TELLTALE)
        assert owner_client.get(f"/projects/{project.pk}/").status_code == 404
        assert f"/projects/{project.pk}/" not in owner_client.get("/").text
        drain()
        assert server.calls == []
    assert places_holding(TELLTALE) == places_holding("uniforms") == []


def test_a_deletion_that_is_cut_short_is_finished_however_often_it_fails(project, student, monkeypatch):
    def refuse(rows):
        raise OperationalError

    with monkeypatch.context() as broken:
        broken.setattr(deletion, "_delete", refuse)
        with pytest.raises(OperationalError):
            deletion.delete_project(project)
        assert all(step() for _ in range(2 * MAX_ATTEMPTS))
    drain()
    assert places_holding(TELLTALE) == []


def test_a_log_says_where_an_error_was_but_not_what_it_held():
    try:
        int(TELLTALE)
    except ValueError as error:
        record = logging.LogRecord("x", logging.ERROR, "", 0, "Failed", (), (ValueError, error, None))
    line = DiscreetFormatter().format(record)
    assert "ValueError" in line and "test_their_data.py" in line
    assert TELLTALE not in line


@pytest.mark.own_stack
def test_a_full_disk_gives_a_clear_error_and_changes_nothing(transactional_db, project, owner_client):
    rubric = {"title": "T", "passage": "long " * 19_000, "row0-name": "a", "row0-min": "0", "row0-max": "1"}
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")
    try:
        refused = owner_client.post(f"/projects/{project.pk}/rubric/", rubric)
    finally:
        connection.close()
    assert refused.status_code == 507
    assert "The disk is full" in refused.text
    assert Project.objects.get().rubric == project.rubric
    assert connection.cursor().execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)
