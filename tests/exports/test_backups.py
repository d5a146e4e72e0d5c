import errno
import importlib
import os
import shutil
import threading
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from grader.accounts.models import User
from grader.exports.backups import writing
from grader.jobs.models import Job
from grader.judges.models import Connection
from grader.projects.models import Audit, Item, Mark, Project
from grader.runs.models import Reading
from tests.support.factories import PASSWORD, make_item, make_mark, make_project, make_user

pytestmark = pytest.mark.django_db(transaction=True)

LATER_MIGRATION = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [("accounts", "{last}")]
    operations = [
        migrations.AddField("user", "greeting", models.TextField(null=True)),
        migrations.RunSQL("UPDATE accounts_user SET greeting = 'Hello ' || username", ""),
    ]
"""


@pytest.fixture
def backup(project, owner, tmp_path):
    item = make_item(project, "é\n1", {"text": 'A "naïve" \\ essay 😀'}, extra={"tags": [1, None], "n": 0.1})
    make_mark(item, {"Ideas": 3, "Style": 2}, owner)
    Reading.objects.create(item=item, measures=bytes(range(256)), states=None)
    Audit.objects.create(project=project, purpose="trust").items.add(item)
    call_command("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


def everything():
    models = [m for m in apps.get_models(include_auto_created=True) if m.__module__.startswith("grader.")]
    return {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}


def empty_the_site():
    call_command("flush", interactive=False, inhibit_post_migrate=True)


def rewritten(backup, member, change):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(backup, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, change(data) if member in name else data)
    return backup


def test_a_restored_site_holds_every_row_as_it_was_and_takes_new_ones(backup):
    before = everything()
    empty_the_site()

    call_command("restore", backup)

    assert everything() == before
    owner = User.objects.get()
    assert owner.check_password(PASSWORD)
    make_mark(make_item(make_project(owner), "next"), {"Ideas": 1})
    assert Mark.objects.count() == 2
    assert backup.stat().st_mode & 0o077 == 0


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(project, tmp_path, monkeypatch):
    write_table = writing._write_table

    def add_marked_work():
        make_mark(make_item(project, f"late-{Item.objects.count()}"), {"Ideas": 1})
        connection.close()

    def write_table_as_someone_marks(*arguments):
        marker = threading.Thread(target=add_marked_work)
        marker.start()
        marker.join()
        return write_table(*arguments)

    monkeypatch.setattr(writing, "_write_table", write_table_as_someone_marks)
    manifest = writing.write_backup(tmp_path / "site.zip")

    assert Mark.objects.count() == len(manifest.tables)
    assert manifest.tables["projects_item"].rows == manifest.tables["projects_mark"].rows == 0


def test_a_site_that_holds_data_is_never_replaced(backup):
    empty_the_site()
    make_user("someone")

    with pytest.raises(CommandError, match="already holds"):
        call_command("restore", backup)

    assert [user.username for user in User.objects.all()] == ["someone"]


def test_a_first_starts_samples_give_way_once_no_worker_is_on_them(backup):
    empty_the_site()
    sample = make_project(is_sample=True)
    job = Job.objects.create(project=sample, state="running", lease_until=timezone.now() + timedelta(hours=1))

    with pytest.raises(CommandError, match="worker is scoring"):
        call_command("restore", backup)
    job.delete()
    call_command("restore", backup)

    assert not Project.objects.get().is_sample


def test_connection_keys_stay_sealed_and_another_secret_key_is_pointed_out(tmp_path, settings, capsys):
    hosted = Connection(name="Hosted", base_url="https://models.example/v1")
    hosted.set_key("sk-very-secret")
    hosted.save()
    call_command("backup", tmp_path / "site.zip")
    with zipfile.ZipFile(tmp_path / "site.zip") as archive:
        contents = b"".join(map(archive.read, archive.namelist())).decode()
    assert "sk-very-secret" not in contents
    assert settings.SECRET_KEY not in contents

    for secret_key, is_warned in [(settings.SECRET_KEY, False), ("another", True)]:
        settings.SECRET_KEY = secret_key
        empty_the_site()
        call_command("restore", tmp_path / "site.zip")
        assert ("another secret key" in capsys.readouterr().out) == is_warned
        assert Connection.objects.get().sealed_key == hosted.sealed_key


def test_a_full_disk_keeps_the_last_backup(backup, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = backup.read_bytes()
    monkeypatch.setattr(os, "fsync", full)

    with pytest.raises(CommandError, match="The disk is full"):
        call_command("backup", backup)

    assert [file.read_bytes() for file in backup.parent.iterdir()] == [before]


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("runs_reading", lambda data: b"", "damaged"),
        ("runs_reading", lambda data: data.replace(b"[", b"[9", 1), "refused a row"),
        ("manifest", lambda data: data.replace(b"0001_initial", b"0099_later"), "newer release"),
    ],
)
def test_a_faulty_backup_restores_nothing(backup, member, change, cause):
    empty_the_site()

    with pytest.raises(CommandError, match=cause):
        call_command("restore", rewritten(backup, member, change))

    assert not User.objects.exists()
    assert not Project.objects.exists()


def test_another_file_is_neither_overwritten_nor_restored(tmp_path):
    essay = tmp_path / "essay.txt"
    essay.write_text("Mine.")

    for command in ("backup", "restore"):
        with pytest.raises(CommandError, match="not a backup"):
            call_command(command, essay)

    assert essay.read_text() == "Mine."


def test_a_later_release_migrates_what_it_restores(backup, tmp_path, settings, monkeypatch):
    ours = Path(importlib.import_module("grader.accounts.migrations").__file__).parent
    later = shutil.copytree(ours, tmp_path / "later_accounts")
    last = max(ours.glob("0*.py")).stem
    (later / "9999_later.py").write_text(LATER_MIGRATION.format(last=last))
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"accounts": "later_accounts"}
    empty_the_site()

    call_command("restore", backup)

    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT greeting FROM accounts_user")
            assert cursor.fetchall() == [("Hello owner",)]
    finally:
        call_command("migrate", "accounts", last, verbosity=0)
    assert ("accounts", "9999_later") not in MigrationRecorder(connection).applied_migrations()
