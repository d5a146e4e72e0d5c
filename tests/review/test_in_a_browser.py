import pytest
from playwright.sync_api import expect

from grader.projects.models import Audit
from grader.review.feedback import feedback_for
from predictions.rubric import Rubric
from tests.support.browser import assert_accessible
from tests.support.desk import judge, score_class, url, worried_by
from tests.support.factories import FIRST_ERROR_RUBRIC, PAIR_RUBRIC, make_item, make_mark, make_project
from tests.support.model_calls import judgement
from tests.support.work import wait_until

pytestmark = pytest.mark.front_end

MARKUP = '<b id="injected">bold</b>'


def open_item(page, project):
    return project.items.get(pk=page.locator(".sheet").get_attribute("data-item"))


def enter(page, key="Enter"):
    """Presses a key that leaves the item, and waits for whatever follows it."""
    left = page.locator(".sheet").get_attribute("data-item")
    page.keyboard.press(key)
    page.locator(f'.sheet:not([data-item="{left}"]), [data-skipped]').wait_for(state="attached")


def expect_status(page, text):
    expect(page.locator("#save-status")).to_have_text(text)


def test_a_whole_review_is_done_by_keyboard_alone(page, project):
    score_class(project, count=11)
    page.goto(url("queue", project))
    while "10 minutes" not in page.evaluate(
        "document.activeElement.matches('button') ? document.activeElement.innerText : ''"
    ):
        page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")

    approved = open_item(page, project)
    enter(page)
    corrected = open_item(page, project)
    page.keyboard.type("11")
    enter(page)
    page.keyboard.press("u")
    assert open_item(page, project) == corrected
    for key in ("4", "1", "ArrowRight", "ArrowUp", "ArrowLeft", "f"):
        page.keyboard.press(key)
    page.keyboard.type(" Use 2 sources.")
    enter(page, "Control+Enter")
    skipped = open_item(page, project)
    enter(page, "s")
    expect(page.get_by_text("That is the end of this queue")).to_be_visible()
    expect_status(page, "Skipped")

    approved, corrected, skipped = (project.items.get(pk=item.pk) for item in (approved, corrected, skipped))
    assert (approved.grade.accepted, skipped.grade) == (True, None)
    assert corrected.grade.scores == {"Ideas": 3, "Style": 2}
    assert corrected.marks.exclude(undone_at=None).get().scores == {"Ideas": 1, "Style": 1}
    assert feedback_for(project, [corrected])[corrected.pk].text == "Scripted feedback. Use 2 sources."


def test_a_score_and_a_comment_survive_a_reload_before_and_after_saving(page, project):
    item = make_item(project, "a")
    page.goto(url("grade", project, item.pk))
    page.locator(".question").first.get_by_text("Proficient").click()
    page.get_by_label("Private note").fill("Ask about the ending.")
    page.reload()
    expect(page.get_by_label("Private note")).to_have_value("Ask about the ending.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("A score is missing.")).to_be_visible()
    page.keyboard.press("2")
    page.get_by_role("button", name="Save").click()
    page.wait_for_url(f"**{url('item', project, item.pk)}")
    page.reload()
    expect(page.locator("#history")).to_contain_text("Ideas: Proficient · Style: Developing")
    expect(page.locator("#history")).to_contain_text("Ask about the ending.")


def test_a_save_on_a_dropped_connection_is_kept_through_a_reload_and_stored_once(page, project, watcher):
    watcher.expect("net::ERR_")
    for key in "abc":
        make_item(project, key)
    page.goto(url("mark", project))
    item = open_item(page, project)
    line = {"state": "down"}

    def unreliable(route):
        if line["state"] == "up":
            return route.continue_()
        if line["state"] == "loses the answer":
            route.fetch()
            line["state"] = "up"
        return route.abort()

    page.route("**/save/", unreliable)
    page.keyboard.type("34")
    enter(page)
    expect_status(page, "Not saved yet")
    page.reload()
    expect(page.locator("#outbox")).to_contain_text("1 change is kept in this browser")
    assert open_item(page, project) != item
    assert not project.marks.exists()
    line["state"] = "loses the answer"
    expect_status(page, "Saved")
    assert list(project.marks.values_list("item", "scores")) == [(item.pk, {"Ideas": 3, "Style": 4})]


def test_a_colleagues_grade_is_replaced_only_on_request(page, project, reviewer, watcher):
    watcher.expect("409")
    item = make_item(project, "a")
    page.goto(url("mark", project))
    make_mark(item, {"Ideas": 4, "Style": 4}, reviewer)
    page.keyboard.type("12")
    enter(page)
    expect(page.locator("#outbox")).to_contain_text("reviewer graded this in the meantime")
    assert project.items.get().grade_total == 8
    assert_accessible(page)
    page.get_by_role("button", name="Use mine").click()
    expect_status(page, "Saved")
    assert project.items.get().grade_total == 3


def test_halves_and_free_scores_are_typed_as_they_are_written(page, owner):
    half = {"min": 1, "max": 5, "step": 0.5}
    criteria = [{"name": "a", **half}, {"name": "b", **half}, {"name": "c", "min": 0, "max": 100}]
    project = make_project(owner, Rubric.from_dict({"title": "Halves", "criteria": criteria}))
    make_item(project, "a")
    page.goto(url("mark", project))
    page.keyboard.type("3.52.572.5")
    enter(page)
    assert wait_until(project.marks.first).scores == {"a": 3.5, "b": 2.5, "c": 72.5}


def test_a_wrong_step_is_clicked_and_a_pair_is_labelled_by_key(page, owner):
    algebra, systems = make_project(owner, FIRST_ERROR_RUBRIC), make_project(owner, PAIR_RUBRIC)
    solution = make_item(algebra, "s", {"text": r"We know \(2x = 6\). So \[\boxed{x = 4}\]"})
    judge(algebra, lambda call: judgement(call, score=2, quote="We know"))
    page.goto(url("grade", algebra, solution.pk))
    assert_accessible(page)
    page.locator("math[display=block]").click()
    page.keyboard.press("Enter")
    expect(page.locator("#history")).to_contain_text("Position: Step 2")

    make_item(systems, "q", {"question": "Why?", "answer_a": "Poor.", "answer_b": "Good."})
    page.goto(url("mark", systems))
    assert_accessible(page)
    page.keyboard.type("1b" if "Good." in page.locator(".answers section").first.inner_text() else "5b")
    enter(page)
    mark = wait_until(systems.marks.first)
    assert (mark.scores, mark.both_bad) == ({"helpfulness": -2}, True)


def test_markup_stays_text_on_the_page_and_in_the_plot(page, owner):
    levels = [{"name": MARKUP, "points": 0}, {"name": "Good", "points": 1}]
    criteria = [{"name": MARKUP, "description": MARKUP, "min": 0, "max": 1, "levels": levels}]
    project = make_project(owner, Rubric.from_dict({"title": MARKUP, "task": MARKUP, "criteria": criteria}))
    item = make_item(
        project, "a", {"question": MARKUP, "text": rf"{MARKUP} \(\text{{{MARKUP}}}\)"}, name=MARKUP
    )
    make_mark(item, {MARKUP: 0}, rater=MARKUP, comment=MARKUP)
    judge(project, lambda call: judgement(call, score=0, feedback=f"</textarea>{MARKUP}"))
    for name, *ids in (
        ["results"],
        ["history"],
        ["feedback"],
        ["grade", item.pk],
        ["replies", item.pk],
        ["item", item.pk],
    ):
        page.goto(url(name, project, *ids))
        assert page.locator("#injected").count() == 0
    expect(page.locator(".plot .xtitle")).to_have_text(MARKUP)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 820)])
def test_every_page_is_accessible_and_fits_the_window(page_for, owner, project, scheme, width):
    item, drawn, *_ = score_class(project, count=12, marked=6, script=worried_by(6))
    audit = Audit.objects.create(project=project, purpose="trust")
    audit.items.add(drawn)
    page = page_for(owner, color_scheme=scheme, viewport={"width": width, "height": 1000})
    pages = [["queue"], ["results"], ["grade", item.pk], ["item", project.items.get(key="e1").pk], ["mark"]]
    if scheme == "light":
        pages += [["confident"], ["feedback"], ["history"], ["second"], ["sitting"], ["audit", audit.pk]]
        pages += [["replies", item.pk], ["item", drawn.pk]]
    for name, *ids in pages:
        page.goto(url(name, project, *ids))
        expect(page.locator(".plot:not([data-drawn])")).to_have_count(0)
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(("width", "height"), [(1024, 768), (820, 1180)])
def test_a_tablet_shows_five_level_names_whole_and_what_they_mean(page_for, owner, width, height):
    names = ["Beginning", "Emerging", "Developing", "Proficient", "Advanced"]
    criteria = [
        {
            "name": title,
            "min": 1,
            "max": 5,
            "levels": [
                {"name": name, "points": points, "description": f"{title} at {points}."}
                for points, name in enumerate(names, 1)
            ],
        }
        for title in ("Ideas", "Style")
    ]
    project = make_project(owner, Rubric.from_dict({"title": "Essays", "criteria": criteria}))
    make_item(project, "a")
    page = page_for(owner, viewport={"width": width, "height": height})
    page.goto(url("mark", project))
    page.evaluate("document.fonts.ready")

    heights = page.locator(".level .name span").evaluate_all("names => names.map(name => name.offsetHeight)")
    assert len(set(heights)) == 1
    expect(page.get_by_text("Ideas at 5.")).to_be_visible()
    page.keyboard.press("3")
    expect(page.get_by_text("Style at 5.")).to_be_visible()
    expect(page.get_by_text("Ideas at 5.")).to_be_hidden()
