"""Every page and API route, as a stranger, an outsider and each role, reading and changing."""

import json
import re
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse

from grader.accounts.models import ApiToken
from grader.api.app import api
from grader.projects.models import Role
from tests.support.access_rules import ADMIN, ANYONE, API, OWNER, PAGES, REVIEWER, SIGNED_IN, VIEWER
from tests.support.factories import ESSAY_RUBRIC, PAIR_RUBRIC, make_mark, make_project, make_user
from tests.support.model_server import ModelServer
from tests.support.routes import PRIVATE, furnished, page_routes, page_url

# The outsider owns another project. The administrator is no member of this one either.
ALLOWED = {
    ANYONE: {"stranger", "outsider", "admin", "viewer", "reviewer", "owner"},
    SIGNED_IN: {"outsider", "admin", "viewer", "reviewer", "owner"},
    VIEWER: {"viewer", "reviewer", "owner"},
    REVIEWER: {"reviewer", "owner"},
    OWNER: {"owner"},
    ADMIN: {"admin"},
    None: set(),
}
# These ids belong to no project.
SITE_WIDE = {"connection_id", "token_id", "secret", "rest", "action"}
# Looking at a page may write these.
BOOKKEEPING = re.compile("django_session|review_sighting")


def api_routes():
    for _, router in api._routers:
        for path, view in router.path_operations.items():
            short = path.replace("{int:", "{").replace("/projects/{project_id}", "~")
            yield from (f"{method} {short}" for operation in view.operations for method in operation.methods)


@pytest.fixture
def site(transactional_db, owner, admin):
    with ModelServer() as server:
        people = {"owner": owner, "admin": admin, "outsider": make_user("outsider")}
        essays, pairs = furnished(owner, ESSAY_RUBRIC, server), furnished(owner, PAIR_RUBRIC, server)
        theirs = make_project(people["outsider"])
        for role in (Role.REVIEWER, Role.VIEWER):
            people[role.name.lower()] = make_user(role.name.lower(), essays.project, role)
            pairs.project.memberships.create(user=people[role.name.lower()], role=role)
        yield SimpleNamespace(people=people, essays=essays, pairs=pairs, theirs=theirs, visits=Visits(people))


class Visits:
    """Makes requests that are each rolled back, and keeps what was wrong with their answers."""

    def __init__(self, people):
        self.faults = []
        self.client = Client(raise_request_exception=False)
        self.tokens = {who: ApiToken.issue(user=user, name="test") for who, user in people.items()}
        self.sessions = {}
        for who, user in people.items():
            client = Client()
            client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
            self.sessions[who] = client.cookies.output(attrs=[], header="", sep=";")

    def ask(self, who, method, url, body=None):
        """The status, whether anything was written, and whether anything private was shown."""
        if who == "stranger":
            headers = {}
        elif body is None:
            headers = {"Cookie": self.sessions[who]}
        else:
            headers = {"Authorization": f"Bearer {self.tokens[who]}"}
        self.client.cookies.clear()
        with rolled_back() as writes:
            content_type = "application/x-www-form-urlencoded" if body is None else "application/json"
            response = self.client.generic(
                method, url, json.dumps(body) if body is not None else "", content_type, headers=headers
            )
            shown = response.getvalue()
        to_sign_in = response.get("Location", "").startswith(reverse("accounts:sign_in") + "?next=")
        return (401 if to_sign_in else response.status_code), bool(writes), PRIVATE.encode() in shown

    def check(self, least, method, url, who, body=None, readers=None):
        status, wrote, shown = self.ask(who, method, url, body)
        if who in ALLOWED[least]:
            is_right = status not in (401, 403, 405) and status < 500
            # An empty form may name nothing that exists.
            is_right &= status != 404 or (method == "POST" and body is None) or least == ANYONE
        elif least is None and who in ALLOWED[readers]:
            is_right = status < 500 and not (wrote and who == "viewer")
        else:
            is_outside = who in ("outsider", "admin") and "/projects/" in url
            refusal = 401 if who == "stranger" else 404 if is_outside else 403
            is_right = status in (refusal, 405 if least is None else refusal) and not wrote and not shown
        if not is_right or (shown and who not in ALLOWED[VIEWER]):
            self.faults.append(f"{method} {url} as {who}: {status}{', wrote' * wrote}{', shown' * shown}")


@contextmanager
def rolled_back():
    writes = []

    def watch(execute, sql, *rest):
        if re.match("INSERT|UPDATE|DELETE", sql) and not BOOKKEEPING.search(sql):
            writes.append(sql)
        return execute(sql, *rest)

    with transaction.atomic():
        with connection.execute_wrapper(watch):
            yield writes
        transaction.set_rollback(True)


def api_request(site, route, who, **changed):
    """With a valid body, since a faulty one is refused before any role is looked at."""
    bodies = {
        "POST /projects": {"rubric": ESSAY_RUBRIC.to_dict()},
        "POST /graders/import": site.essays.file,
        "POST ~/items": {"items": [{"id": "new", "text": "New."}]},
        "POST ~/marks": {"marks": [{"item": site.essays.item.key, "scores": {"Ideas": 2}}]},
        "PUT ~/judge": {"source": "none"},
        "POST ~/audits": {"size": 20},
        "POST ~/graders": {"name": "v2"},
    }
    known = site.essays.ids | {"action": "pause"}
    if "{mark_id}" in route and who == "reviewer":
        known["mark_id"] = make_mark(site.essays.item, {"Ideas": 2}, site.people[who], second_opinion=True).pk
    method, path = route.replace("~", "/projects/{project_id}").split()
    query = "?id=nobody" if route == "DELETE ~/items" else ""
    return method, f"/api{path.format(**known | changed)}{query}", bodies.get(route, {})


def test_every_route_has_a_rule():
    assert sorted(name for name, _ in page_routes()) == sorted(PAGES)
    assert sorted(api_routes()) == sorted(API)


def test_each_route_admits_those_it_is_for_and_nobody_else(site):
    for who in sorted(ALLOWED[ANYONE]):
        for name, arguments in page_routes():
            url, (read, change) = page_url(site, name, arguments, who), PAGES[name]
            site.visits.check(read, "GET", url, who, readers=change)
            site.visits.check(change, "POST", url, who, readers=read)
        for route in api_routes():
            method, url, body = api_request(site, route, who)
            site.visits.check(API[route], method, url, who, body)

    assert not site.visits.faults, "\n".join(site.visits.faults)


def test_another_projects_things_are_not_found_under_ones_own(site):
    own = {"project_id": site.theirs.pk}
    requests = [
        (method, page_url(site, name, arguments, "outsider", **own), None)
        for name, arguments in page_routes()
        if "project_id" in arguments and set(arguments) - SITE_WIDE != {"project_id"}
        for method, least in zip(("GET", "POST"), PAGES[name], strict=True)
        if least
    ]
    requests += [api_request(site, route, "outsider", **own) for route in api_routes() if "_id}" in route]

    answers = {
        (method, url): site.visits.ask("outsider", method, url, body) for method, url, body in requests
    }

    assert len(answers) > 20
    assert {request: answer for request, answer in answers.items() if answer != (404, False, False)} == {}
