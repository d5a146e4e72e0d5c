"""Temporary files find no room. A full database is in tests/site/test_their_data.py."""

import errno
import io
import socket
import tempfile
import threading

import httpx2
import pytest
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.test import Client

from grader.disk import FULL_DISK
from grader.management.web_server import web_server


class FullFile(io.BytesIO):
    def write(self, *_):
        raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture(autouse=True)
def no_room(monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda *_: FullFile())


@pytest.fixture
def address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = web_server(listener)
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(server._map.clear)
        thread.join()
        server.close()


def test_a_large_upload_is_heard_out_and_then_told_why_it_was_not_taken(address):
    page, api = (
        httpx2.post(address + path, content=b"x" * 20_000_000, trust_env=False, timeout=120)
        for path in ("/projects/1/items/add/", "/api/projects/1/items")
    )

    assert (page.status_code, page.text) == (507, FULL_DISK)
    assert (api.status_code, api.json()) == (507, {"detail": FULL_DISK})


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_workbook_that_cannot_be_built_gets_the_error_page(project, owner_client):
    refused = owner_client.get(f"/projects/{project.pk}/export/results.xlsx")

    assert refused.status_code == 507
    assert FULL_DISK in refused.text


def test_an_upload_that_finds_no_room_before_its_view_gets_the_error_page(project, owner, monkeypatch):
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    client.force_login(owner, backend="django.contrib.auth.backends.ModelBackend")
    client.get(f"/projects/{project.pk}/export/")
    monkeypatch.setattr(TemporaryFileUploadHandler, "receive_data_chunk", FullFile.write)

    refused = client.post(
        f"/projects/{project.pk}/export/gradebook/", {"gradebook": io.BytesIO(b"a,b\n" * 1_000_000)}
    )

    assert refused.status_code == 507
    assert FULL_DISK in refused.text
