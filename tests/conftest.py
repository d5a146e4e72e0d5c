"""The standing cast, and the rule that CI skips nothing."""

import os

import pytest
from django.test import Client
from hypothesis import settings as hypothesis_settings

from grader.projects.models import Role
from tests.support.factories import make_project, make_user
from tests.support.model_server import ModelServer

pytest_plugins = ["tests.support.browser"]

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50
)
hypothesis_settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "models: downloads and runs the real encoder or built-in judge")
    config.addinivalue_line(
        "markers", "own_stack: starts its own processes and database, so one pass covers it"
    )
    config.addinivalue_line(
        "markers", "front_end: is about a page's look or script, so one database covers it"
    )
    config.addinivalue_line("markers", "database: given to every test that uses the database")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")
    # The longest go first, so that neither core waits for the other at the end.
    items.sort(key=lambda item: not item.get_closest_marker("models"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI may skip nothing: {report.longrepr}"
    return report


@pytest.fixture
def owner(db):
    return make_user("owner")


@pytest.fixture
def admin(db):
    return make_user("admin", is_admin=True)


@pytest.fixture
def project(owner):
    return make_project(owner)


@pytest.fixture
def reviewer(project):
    return make_user("reviewer", project, Role.REVIEWER)


@pytest.fixture
def viewer(project):
    return make_user("viewer", project, Role.VIEWER)


@pytest.fixture
def client_for(db):
    def signed_in(user):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return signed_in


@pytest.fixture
def owner_client(client_for, owner):
    return client_for(owner)


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running
