import asyncio
import threading

from django.urls import reverse
from playwright.sync_api import expect

from grader.runs.embedded import workers
from tests.support import model_calls
from tests.support.browser import assert_accessible
from tests.support.runs import add_essays


def test_a_run_is_watched_paused_and_resumed_until_the_next_step_shows(page, project, server, model):
    released = threading.Event()

    async def held_back(call):
        while call.number > 10 and not released.is_set():
            await asyncio.sleep(0.02)
        return model_calls.REFUSAL if "Essay 3 " in call.text else None

    server.script = held_back
    add_essays(project, 30)
    page.goto(reverse("runs:overview", args=[project.pk]))
    page.get_by_text("Options").click()
    page.get_by_label("the encoder").uncheck()
    assert_accessible(page)
    page.get_by_role("button", name="Start scoring").click()
    expect(page.get_by_role("alert")).to_contain_text("No worker is running")

    with workers():
        expect(page.locator(".stages")).to_contain_text("of 30")
        page.get_by_role("button", name="Pause").click()
        expect(page.get_by_role("heading", name="Paused")).to_be_visible()
        assert_accessible(page)
        released.set()
        page.get_by_role("button", name="Resume").click()
        expect(page.get_by_text("Last run finished")).to_be_visible()

    expect(page.get_by_role("heading", name="1 could not be scored")).to_be_visible()
    expect(page.get_by_role("link", name="Start marking")).to_be_visible()
    assert_accessible(page)
