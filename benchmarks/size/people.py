"""The people who use a site, through its pages and its API."""

import json
import time
import uuid
from collections.abc import Callable
from typing import Any

import requests
from lxml import html

REVIEWERS = 20
PATIENCE_SECONDS = 1800
CSRF = "x" * 32


def enrol() -> None:
    """Runs inside the site. Prints a session and an API token for an administrator and each reviewer."""
    from django.test import Client

    from grader.accounts.models import ApiToken, User
    from grader.projects.models import Project, Role

    people = []
    for number in range(1 + REVIEWERS):
        user, client = User.objects.create(username=f"person-{number}", is_admin=not number), Client()
        for project in Project.objects.all():
            project.memberships.create(user=user, role=Role.REVIEWER if number else Role.OWNER)
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        people.append([client.session.session_key, ApiToken.issue(user=user, name="benchmark")])
    print(json.dumps(people))


def until(condition: Callable[[], Any], pause: float = 0.05) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never finished"
        time.sleep(pause)


class Person:
    """A path that does not begin with a slash is within the project."""

    def __init__(self, url: str, session: str, token: str) -> None:
        self.url, self.project, self.browser = url, 1, requests.Session()
        self.browser.trust_env = False
        self.browser.cookies.update({"grader_session": session, "grader_csrf": CSRF})
        self.browser.headers.update({"X-CSRFToken": CSRF, "Authorization": f"Bearer {token}"})

    def get(self, path: str, **options: Any) -> requests.Response:
        return self._request("GET", self._path(path), **options)

    def post(self, path: str, data: Any = None, **options: Any) -> requests.Response:
        return self._request("POST", self._path(path), data=data, **options)

    def api(self, path: str = "", body: Any = None, method: str = "") -> Any:
        method = method or ("GET" if body is None else "POST")
        response = self._request(method, "/api" + self._path(path).rstrip("/"), json=body)
        return response.content and response.json()

    def wait_for_refit(self) -> None:
        until(lambda: self.api()["up_to_date"])

    def _path(self, path: str) -> str:
        return path if path.startswith("/") else f"/projects/{self.project}/{path}"

    def _request(self, method: str, path: str, **options: Any) -> requests.Response:
        response = self.browser.request(method, self.url + path, timeout=PATIENCE_SECONDS, **options)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text[:200]}"
        assert "sign-in" not in response.url
        return response


class Desk:
    """One person marking, with the requests that the page's script makes."""

    def __init__(self, person: Person, pile: str) -> None:
        self.person, self.pile = person, pile
        self.tokens: list[str] = []
        page = person.post("review/", {"minutes": 1000}) if pile == "sitting" else person.get("mark/")
        self._take(page)

    def save_and_next(self) -> None:
        token = uuid.uuid4().hex
        scores = {name: 2 + len(self.tokens) % 2 for name in self.form.fields if name.startswith("score-")}
        fields = dict(self.form.form_values()) | scores | {"token": token, "action": "save"}
        self.person.post("review/save/", fields)
        self.tokens.append(token)
        self._take(self.person.post("review/next/", {"pile": self.pile}))

    def _take(self, page: requests.Response) -> None:
        [self.form] = html.fromstring(page.text).find_class("sheet")
