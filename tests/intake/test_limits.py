import subprocess
import sys
import zipfile

import pytest
from django.urls import reverse

from grader.intake import limits
from grader.intake.errors import IntakeError
from grader.intake.loading import add_items, load_items


@pytest.mark.own_stack
def test_each_limit_admits_its_own_size_and_refuses_one_more(tmp_path, pytestconfig):
    command = [sys.executable, "-m", "tests.intake.at_the_limits", str(tmp_path)]
    ran = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    outcomes = dict(line.split(" ", 1) for line in ran.stdout.splitlines())
    assert (len(outcomes), set(outcomes.values())) == (12, {"read refused"}), outcomes


@pytest.mark.parametrize(
    ("row", "limit"),
    [
        (lambda size: {"text": "x" * size}, limits.TEXT_CHARACTERS),
        (lambda size: {"id": "x" * size, "text": "Words"}, limits.ID_CHARACTERS),
        (lambda size: {"text": "Words", **{f"judge.Ideas.{k}": 2 for k in range(size)}}, limits.ROLLOUTS),
    ],
)
def test_a_rows_limits_hold_exactly(project, row, limit):
    with pytest.raises(IntakeError, match=f"{limit:,}"):
        add_items(project, [row(limit + 1)])
    assert add_items(project, [row(limit)]).added == 1


def test_the_text_of_all_documents_together_is_limited(project, hand_in, monkeypatch):
    monkeypatch.setattr(limits, "CLASS_CHARACTERS", 10)
    with pytest.raises(IntakeError, match="limit of 10 characters"):
        hand_in({"1.txt": "12345", "2.txt": "123456"})
    assert hand_in({"1.txt": "12345", "2.txt": "54321"}).added == 2


def test_an_entry_that_unpacks_to_more_than_it_declares_is_held(project, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("1.txt", "word " * 200_000)
        archive.getinfo("1.txt").file_size = 100
    load_items(project, tmp_path / "a.zip")
    assert project.items.get().handin.case == "unreadable"


def test_an_upload_past_the_limit_is_refused_before_it_is_read(project, owner_client):
    too_long = str(2 * limits.UPLOAD_BYTES)
    owner_client.generic("POST", reverse("intake:add", args=[project.pk]), b"x", CONTENT_LENGTH=too_long)
    page = owner_client.get(reverse("intake:items", args=[project.pk]))
    assert "The upload is over the limit of 1,000 MB." in page.text
