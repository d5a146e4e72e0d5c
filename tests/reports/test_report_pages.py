import re

from django.urls import reverse
from playwright.sync_api import expect

from tests.reports.scored import pair_rows, scored_class, scored_comparison
from tests.support.browser import assert_accessible


def test_a_teacher_reads_the_trust_page_spot_checks_and_sees_the_summary(project, page):
    scored_class(project)
    page.goto(reverse("reports:trust", args=[project.pk]))
    page.get_by_role("navigation", name="Score to look at").get_by_role("link", name="Ideas").click()
    page.get_by_text("The figures behind this, for Ideas").click()
    expect(page.locator(".plot[data-drawn]")).to_have_count(3)
    expect(page.locator("#groups").get_by_role("rowheader", name="<b>north</b>")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("spinbutton", name="Items").fill("1")
    page.get_by_role("button", name="Draw a spot check").click()
    expect(page.locator("fieldset:focus")).to_be_visible()
    page.keyboard.type("22\n")
    expect(page.locator("#save-status")).to_have_text("Saved")
    page.get_by_role("link", name="Trust", exact=True).click()
    expect(page.get_by_text("20 imported, 1 drawn at random")).to_be_visible()
    expect(page.get_by_role("columnheader", name="On spot checks alone")).to_be_visible()

    page.get_by_role("link", name="Summary").click()
    expect(page.get_by_text("19 of these scores are drafts")).to_be_visible()
    assert_accessible(page)


def test_an_engineer_labels_a_blind_audit_and_downloads_the_verdict(owner, page):
    project, _ = scored_comparison(owner, pair_rows(30, lean=0))
    page.goto(reverse("reports:verdict", args=[project.pk]))
    page.get_by_label("Pairs to label").fill("10")
    page.get_by_role("button", name="Draw the audit").click()
    for number in range(1, 11):
        expect(page.get_by_role("heading", name=f"Item {number}", exact=True)).to_be_visible()
        expect(page.locator("fieldset:focus")).to_be_visible()
        new_is_left = "new" in page.locator(".answers .document").first.inner_text()
        page.keyboard.type("1\n" if new_is_left else "5\n")
    expect(page.locator("#save-status")).to_have_text("Saved")
    page.get_by_role("main").get_by_role("link", name=re.compile("verdict")).click()
    expect(page.get_by_role("heading", name="B is better")).to_be_visible()
    assert_accessible(page)

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    page.goto("about:blank")
    page.set_content(download.value.path().read_text(encoding="utf-8"))
    expect(page.get_by_text("all 30 pairs is −2.00")).to_be_visible()
