import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from grader.intake.loading import load_items
from tests.support.documents import zipped
from tests.support.factories import PAIR_RUBRIC, make_project


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes, or records (as JSON Lines) under a name, and returns the path."""

    def saved(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved


@pytest.fixture
def hand_in(project, owner, save):
    """Loads a zip of {name: content} and returns the report."""
    return lambda files: load_items(project, save("submissions.zip", zipped(files)), owner)


@pytest.fixture
def pair_project(owner):
    return make_project(owner, PAIR_RUBRIC)


@pytest.fixture
def send(owner_client, project):
    """Posts one file to the Items page as a browser would, and follows the redirects."""

    def sent(name, content, field="files", to=project):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        return owner_client.post(reverse("intake:add", args=[to.pk]), {field: file}, follow=True)

    return sent
