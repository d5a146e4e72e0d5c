"""A real Chromium. A test fails on any console error and on any request to another host."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from django.conf import settings

# Playwright keeps an event loop running in the test's thread, which Django takes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

PATIENCE_MS = 60_000
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
]


class Watcher:
    def __init__(self):
        self.problems = []
        self.expected = []

    def expect(self, fragment):
        """Allow console errors that hold this text, in a test that causes a failure on purpose."""
        self.expected.append(fragment)

    def watch(self, context):
        context.on("console", lambda message: message.type == "error" and self.problems.append(message.text))
        context.on("weberror", lambda error: self.problems.append(str(error.error)))
        context.on("request", self._check_host)

    def _check_host(self, request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob") and address.hostname not in ("localhost", "127.0.0.1"):
            self.problems.append(f"a request to another host: {request.url}")

    def unexpected(self):
        return [problem for problem in self.problems if not any(part in problem for part in self.expected)]


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("needs Chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def watcher():
    return Watcher()


@pytest.fixture
def open_browser(browser, watcher):
    """Opens a watched page on any site."""
    contexts = []

    def opened(base_url, **options):
        context = browser.new_context(
            base_url=base_url, **{"viewport": {"width": 1366, "height": 850}, **options}
        )
        context.set_default_timeout(PATIENCE_MS)
        watcher.watch(context)
        contexts.append(context)
        return context.new_page()

    yield opened
    problems = watcher.unexpected()
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page_for(live_server, transactional_db, client_for, open_browser):
    """Opens a page on the test's own site, signed in. Options go to the browser context."""

    def signed_in(user, **options):
        page = open_browser(live_server.url, **options)
        session = client_for(user).cookies[settings.SESSION_COOKIE_NAME]
        page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        return page

    return signed_in


@pytest.fixture
def page(page_for, owner):
    return page_for(owner)


def assert_accessible(page, only=None):
    from axe_playwright_python.sync_playwright import Axe

    # Preloading fetches the style sheets again, from a context that the page's policy refuses.
    options = {"resultTypes": ["violations"], "preload": False, **({"runOnly": only} if only else {})}
    found = Axe().run(page, options=options).response["violations"]
    serious = [
        (violation["id"], [node["html"][:160] for node in violation["nodes"][:3]])
        for violation in found
        if violation["impact"] in ("serious", "critical")
    ]
    assert serious == [], page.url
