"""Requests generated from the OpenAPI file meet no server error, and no answer that it leaves out."""

import os

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from grader.exports.frozen import freeze
from tests.support.factories import PAIR_RUBRIC, make_item, make_mark, make_project
from tests.support.runs import run_to_the_end

EXAMPLES = int(os.environ.get("API_EXAMPLES", "10"))
# Their bodies hold a whole rubric.
SLOW_TO_GENERATE = {"POST /api/projects", "POST /api/graders/import"}


@pytest.fixture
def ids(transactional_db, owner):
    project = make_project(owner, PAIR_RUBRIC)
    for number in range(12):
        work = {"answer_a": f"Answer {number}.", "answer_b": "Another."}
        item = make_item(project, str(number), work, recorded={"helpfulness": [number % 3 - 1]})
    mark = make_mark(item, {"helpfulness": 1}, owner)
    run = run_to_the_end(project)
    return {
        "project_id": project.pk,
        "mark_id": mark.pk,
        "run_id": run.pk,
        "grader_id": freeze(project, "v").pk,
    }


@pytest.fixture
def kept_connection():
    """As Django's own test client does, so that each request can be rolled back."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_generated_requests_find_no_server_error(ids, api, kept_connection):
    headers = {"Authorization": f"Bearer {api.token}"}
    schema = schemathesis.openapi.from_wsgi("/api/openapi.json", get_wsgi_application(), headers=headers)
    answered = set()

    def call(case):
        # Made-up ids would meet nothing but 404s.
        case.path_parameters.update({name: ids[name] for name in ids if name in case.path_parameters})
        with transaction.atomic():
            response = case.call(headers=headers)
            transaction.set_rollback(True)
        case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])
        if response.status_code < 300:
            answered.add(case.operation.label)

    for operation in (found.ok() for found in schema.get_all_operations()):
        examples = EXAMPLES // 3 if operation.label in SLOW_TO_GENERATE else EXAMPLES
        quickly = settings(
            max_examples=examples, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
        )
        valid, invalid = (operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)
        quickly(given(valid | invalid)(call))()

    assert len(answered) >= 15
