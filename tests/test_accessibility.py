"""axe on every page that can be opened, in light and in dark."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.access_rules import ANYONE, PAGES
from tests.support.browser import assert_accessible
from tests.support.factories import ESSAY_RUBRIC, PAIR_RUBRIC, make_project
from tests.support.model_server import ModelServer
from tests.support.routes import furnished, page_routes, page_url

TABLET = {"width": 820, "height": 1180}


def is_a_page(response):
    """Not a redirect, a download or a part of another page."""
    is_download = response.streaming or response.has_header("Content-Disposition")
    return response.status_code == 200 and not is_download and b"</html>" in response.content


@pytest.mark.front_end
def test_no_page_has_a_serious_fault_or_overflows_a_tablet(
    admin, client, client_for, page_for, open_browser, live_server
):
    with ModelServer() as server:
        essays, pairs = furnished(admin, ESSAY_RUBRIC, server), furnished(admin, PAIR_RUBRIC, server)
        site = SimpleNamespace(
            essays=essays, pairs=pairs, theirs=make_project(admin), people={"owner": admin}
        )
        stranger = client, open_browser(live_server.url, viewport=TABLET, reduced_motion="reduce")
        member = client_for(admin), page_for(admin, viewport=TABLET, reduced_motion="reduce")
        checked = set()
        for name, arguments in page_routes():
            reader = PAGES[name][0]
            if reader is None:
                continue
            visitor, page = stranger if reader == ANYONE else member
            url = page_url(site, name, arguments, "owner")
            if not is_a_page(visitor.get(url)):
                continue
            page.emulate_media(color_scheme="light")
            page.goto(url)
            expect(page.locator(".plot:not([data-drawn])")).to_have_count(0)
            assert_accessible(page)
            page.emulate_media(color_scheme="dark")
            # Only the colours differ.
            assert_accessible(page, only=["color-contrast", "link-in-text-block"])
            assert page.evaluate("document.documentElement.scrollWidth") <= TABLET["width"], url
            checked.add(name)

    assert {"accounts:sign_in", "runs:overview", "review:grade", "reports:trust", "exports:index"} <= checked
    assert len(checked) > 40
