import pytest
from django.urls import reverse

from grader.projects.models import Mark
from grader.reports import storing
from grader.reports.audits import AuditError, draw_trust_audit
from grader.reports.storing import fresh_report
from grader.runs.results import current_fit
from tests.reports.scored import add_items, mark_all, scored, scored_class
from tests.support.work import drain

Chosen = Mark.Chosen


def scale(project, name):
    return next(each for each in fresh_report(project, "trust")["scales"] if each["name"] == name)


def test_the_page_counts_matches_in_a_teachers_words_and_names_its_sample(project, owner_client):
    truth = scored_class(project)
    suggested = {
        row.item_id: row.summary["criteria"]["Style"]["level"]
        for row in current_fit(project).predictions.all()
    }
    matched = sum(suggested[item.pk] == scores["Style"] for item, scores in list(truth.items())[:20])
    page = owner_client.get(reverse("reports:trust", args=[project.pk])).text
    assert "Matched you on all 20." in page
    assert f"Matched you on {matched} of 20" in page
    assert "From 20 blind marks, imported." in page
    assert "<b>north" not in page


def test_sighted_flagged_and_accepted_marks_do_not_count(project, owner):
    rest = list(scored_class(project, marked=10).items())[10:]
    mark_all(project, dict(rest[:3]), chosen=Chosen.FLAGGED, author=owner)
    mark_all(project, dict(rest[3:5]), chosen=Chosen.PICKED, author=owner, blind=False)
    mark_all(project, dict(rest[5:20]), chosen=Chosen.PICKED, author=owner, blind=False, accepted=True)
    report = fresh_report(project, "trust")
    assert report["count"] == 10
    assert report["left_out"] == {"flagged": 3, "sighted": 2, "unscored": 0}


def test_a_blind_mark_still_counts_after_its_author_comes_round_to_the_suggestion(project, owner):
    item, scores = list(scored_class(project).items())[20]
    mark_all(project, {item: {"Ideas": 4, "Style": 1}}, chosen=Chosen.SUGGESTED, author=owner)
    mark_all(project, {item: scores}, chosen=Chosen.PICKED, author=owner, blind=False)
    assert scale(project, "Ideas")["all"]["figures"]["adjacent"]["value"] == pytest.approx(20 / 21)


def test_a_spot_check_draws_only_unflagged_unmarked_items_and_is_reported_once_finished(project, owner):
    truth = scored_class(project)
    drawn = list(draw_trust_audit(project, 6).items.all())
    assert len(drawn) == 6
    assert not current_fit(project).predictions.filter(item__in=drawn).exclude(flags="").exists()
    assert not project.marks.filter(item__in=drawn).exists()
    mark_all(project, {item: truth[item] for item in drawn[:5]}, chosen=Chosen.RANDOM, author=owner)
    assert scale(project, "Ideas")["audit"] is None
    with pytest.raises(AuditError, match="Finish the spot check"):
        draw_trust_audit(project, 6)
    mark_all(project, {drawn[5]: truth[drawn[5]]}, chosen=Chosen.RANDOM, author=owner)
    assert scale(project, "Ideas")["audit"]["count"] == 6


def test_a_spot_check_leaves_out_work_whose_suggestion_was_opened(project, owner_client):
    scored_class(project)
    opened = current_fit(project).predictions.filter(flags="", item__marks=None).first().item
    owner_client.get(reverse("review:grade", args=[project.pk, opened.pk]))

    assert opened not in draw_trust_audit(project, 100).items.all()


def test_a_second_persons_marks_give_the_ceiling_and_are_not_counted_twice(project, reviewer, owner_client):
    marked = list(scored_class(project).items())[:12]
    stricter = {item: scores | {"Ideas": max(1, scores["Ideas"] - 1)} for item, scores in marked}
    mark_all(project, stricter, chosen=Chosen.PICKED, author=reviewer, second_opinion=True)
    assert scale(project, "Ideas")["all"]["count"] == 20
    page = owner_client.get(reverse("reports:trust", args=[project.pk]), {"scale": 1}).text
    assert "Matched the first on 3 of 12, within one level on all 12. Tends to be harsh" in page
    assert "Kappa, less that of two people" in page


def test_a_small_group_gets_no_figure_and_a_column_of_ids_is_not_offered(project):
    scored_class(project)
    columns = scale(project, "Total")["groups"]
    assert list(columns) == ["section"]
    assert {group["count"]: bool(group["gap"]) for group in columns["section"]} == {16: True, 4: False}


def test_a_few_exact_matches_do_not_make_a_groups_gap_certain(project):
    scored_class(project)
    gap = scale(project, "Ideas")["groups"]["section"][0]["gap"]
    assert gap["high"] - gap["low"] > 0.001


def test_reviewing_is_expected_to_remove_the_errors_that_the_bars_allow(project):
    scored_class(project)
    drafts = current_fit(project).predictions.filter(item__grade=None)
    parts = [row.summary["criteria"]["Style"] for row in drafts]
    remaining = scale(project, "Style")["remaining"]
    assert remaining["now"] == pytest.approx(
        sum(1 - part["bars"][int(part["level"]) - 1] for part in parts), abs=0.1
    )
    assert (remaining["reviewed"][-1], remaining["left"][-1]) == (20, 0)


@pytest.mark.parametrize(("marked", "words"), [(0, "have not been checked"), (1, "From 1 blind mark,")])
def test_with_hardly_any_marks_it_is_too_few_to_tell(project, owner_client, marked, words):
    scored_class(project, count=10, marked=marked)
    page = owner_client.get(reverse("reports:trust", args=[project.pk]), {"scale": "x", "column": "y"}).text
    assert "Too few marks to tell" in page
    assert words in page
    assert "Meets" not in page


@pytest.mark.parametrize("name", ["trust", "summary"])
def test_an_empty_project_is_given_its_next_step(project, owner_client, name):
    assert "Go to the overview" in owner_client.get(reverse(f"reports:{name}", args=[project.pk])).text


def test_a_large_projects_page_leaves_the_work_to_a_worker_and_says_when_it_is_behind(
    project, owner_client, monkeypatch, django_assert_max_num_queries
):
    monkeypatch.setattr(storing, "MOST_ITEMS_AT_ONCE", 10)
    item, scores = list(scored_class(project).items())[-1]
    url = reverse("reports:trust", args=[project.pk])
    assert "No worker is running" in owner_client.get(url).text
    drain()
    with django_assert_max_num_queries(12):
        assert "From 20 blind marks" in owner_client.get(url).text
    mark_all(project, {item: scores}, chosen=Chosen.SUGGESTED)
    scored(project)
    assert "from before the latest changes" in owner_client.get(url).text
    polling = {"HX-Trigger": "behind"}
    assert owner_client.get(url, headers=polling).status_code == 204
    drain()
    assert "From 21 blind marks" in owner_client.get(url, headers=polling).text


def test_rounding_to_levels_does_not_hide_a_judge_that_follows_length(project):
    lengths = [round(40 * 1.03**number) for number in range(30)]
    judged = [{name: [2.2 + number / 50] for name in project.rubric.names} for number in range(30)]
    rows = [
        (f"e{n}", {"text": "Uniforms save time. " * lengths[n]}, {"recorded": judged[n]}) for n in range(30)
    ]
    items = add_items(project, rows)
    marks = {item: dict.fromkeys(project.rubric.names, 2 + (n >= 15)) for n, item in enumerate(items)}
    mark_all(project, marks, chosen=Chosen.IMPORTED)
    scored(project)
    length = scale(project, "Total")["length"]
    assert length["suggested"]["value"] > length["human"]["value"] + 0.1
