import re

import numpy as np
import pytest
from django.urls import reverse

from grader.projects.models import Mark
from grader.projects.rubrics import change_rubric
from grader.reports.audits import AuditError, draw_verdict_audit
from grader.reports.verdicts import verdict_of
from grader.runs.control import start_run
from predictions.rubric import Rubric
from tests.reports.scored import add_items, label_audit, mark_all, pair_rows, scored, scored_comparison
from tests.support.work import drain


def audited(owner, rows, size):
    project, truth = scored_comparison(owner, rows)
    draw_verdict_audit(project, size)
    label_audit(project, truth)
    return project, truth


def test_the_audit_overturns_a_judge_that_favours_the_loser(owner):
    project, truth = audited(owner, pair_rows(200, lean=-0.7), 40)
    report = verdict_of(project)
    assert report["judge"]["lean"] > 0.4
    assert (report["verdict"], report["audit_size"], report["confidence"]) == ("b", 40, 0.95)
    assert report["low"] < np.mean(list(truth.values())) < report["high"]
    assert sum(report["people"].values()) == 40
    assert [part["verdict"] for part in report["slices"]["topic"]] == ["b", "b"]


def test_marks_that_were_not_drawn_give_no_verdict_only_a_lean(owner, owner_client):
    project, truth = scored_comparison(owner, pair_rows(40, lean=-1))
    everything = {item: {"helpfulness": truth[item.key]} for item in project.items.all()}
    mark_all(project, everything, chosen=Mark.Chosen.FLAGGED)
    draw_verdict_audit(project, 20)
    assert [verdict_of(project)[name] for name in ("verdict", "estimate", "audit_size")] == [None, None, 0]
    page = owner_client.get(reverse("reports:verdict", args=[project.pk])).text
    assert "No verdict yet" in page
    assert "uncorrected lean" in page


def test_nothing_of_the_audit_shows_until_its_last_label(owner):
    project, truth = scored_comparison(owner, pair_rows(60, lean=-1.5))
    draw_verdict_audit(project, 20)
    label_audit(project, truth, most=19)
    assert [verdict_of(project)[name] for name in ("verdict", "people")] == [None, None]
    with pytest.raises(AuditError, match="Finish it first"):
        draw_verdict_audit(project, 10)
    label_audit(project, truth)
    assert verdict_of(project)["verdict"] == "b"


def test_the_verdict_waits_for_a_run_that_would_move_it(owner):
    project, _ = audited(owner, pair_rows(40, lean=-1.5), 15)
    start_run(project, owner, use_encoder=False)
    assert (verdict_of(project)["verdict"], verdict_of(project)["audit"]["state"]) == (None, "judging")
    drain()
    assert verdict_of(project)["verdict"] == "b"


def test_an_extension_withholds_the_verdict_and_then_asks_for_more_certainty(owner):
    project, truth = audited(owner, pair_rows(200, lean=0.05), 20)
    first = verdict_of(project)
    assert first["verdict"] == "undecided"
    assert 10 <= first["more_marks"] <= 180
    draw_verdict_audit(project, 30)
    assert verdict_of(project)["verdict"] is None
    label_audit(project, truth)
    assert [verdict_of(project)[name] for name in ("audit_size", "confidence")] == [50, 0.995]


def test_swapping_the_files_draws_the_same_audit_and_mirrors_the_verdict(owner):
    rows = list(pair_rows(80, lean=-0.8))
    swapped = [
        row
        | {"answer_a": row["answer_b"], "answer_b": row["answer_a"], "human": -row["human"]}
        | {"judged": [-score for score in reversed(row["judged"])]}
        for row in reversed(rows)
    ]
    projects = [audited(owner, each, 25)[0] for each in (rows, swapped)]
    drawn = [set(project.audits.get().items.values_list("key", flat=True)) for project in projects]
    one, other = map(verdict_of, projects)
    assert drawn[0] == drawn[1]
    assert (one["verdict"], other["verdict"]) == ("b", "a")
    assert (one["estimate"], one["low"], one["high"]) == (-other["estimate"], -other["high"], -other["low"])


def test_failures_are_counted_by_side_scored_nowhere_and_still_weigh_on_the_verdict(owner):
    rows = list(pair_rows(100, lean=-0.2))
    for row in rows[:40]:
        row.update(answer_b="", human=2)
    for row in rows[40:45]:
        row.update(judged=[None, None], answer_a="Short.")
    project, truth = audited(owner, rows, 40)
    report = verdict_of(project)
    assert (report["failed"], report["failures"]["b_empty"], report["failures"]["b_longer"]) == (45, 40, 5)
    assert report["judge"]["pairs"] == 55
    assert report["verdict"] == "a"
    assert report["low"] < np.mean(list(truth.values())) < report["high"]


def test_identical_answers_tie_without_a_label(owner):
    rows = list(pair_rows(60, lean=-1))
    for row in rows[15:]:
        row.update(answer_b=row["answer_a"], human=0)
    project, truth = audited(owner, rows, 30)
    report = verdict_of(project)
    assert (report["audit_size"], report["identical"]) == (15, 45)
    assert report["low"] == report["high"] == pytest.approx(np.mean(list(truth.values())))


def test_pairs_added_after_the_draw_need_a_new_one_which_reuses_the_labels(owner):
    project, truth = audited(owner, pair_rows(50, lean=-1), 20)
    add_items(project, [("late", {"answer_a": "One.", "answer_b": "Two."}, {})])
    scored(project)
    assert (verdict_of(project)["verdict"], verdict_of(project)["audit"]["state"]) == (None, "outgrown")
    draw_verdict_audit(project, 20)
    label_audit(project, truth | {"late": 0})
    assert verdict_of(project)["verdict"] == "b"
    assert project.marks.count() <= 21


def test_labels_that_a_narrowed_scale_no_longer_allows_are_not_silently_dropped(owner, owner_client):
    project, _ = audited(owner, pair_rows(40, lean=-1.5), 20)
    criterion = {"name": "helpfulness", "min": -1, "max": 1, "step": 1}
    change_rubric(project, Rubric.from_dict(project.rubric_data | {"criteria": [criterion]}), confirmed=True)
    assert verdict_of(project)["verdict"] is None
    assert "no longer fit the rubric" in owner_client.get(reverse("reports:verdict", args=[project.pk])).text


def test_the_worst_regressions_leave_out_pairs_that_await_a_blind_label(owner):
    project, _ = scored_comparison(owner, pair_rows(30, lean=0.5))
    waiting = set(draw_verdict_audit(project, 15).items.values_list("key", flat=True))
    worst = verdict_of(project)["regressions"]
    assert len(worst) == 10
    assert not waiting & {row["id"] for row in worst}
    assert [row["score"] for row in worst] == sorted((row["score"] for row in worst), reverse=True)


def test_the_downloaded_report_needs_nothing_else_and_keeps_markup_as_text(owner, owner_client):
    rows = [row | {"answer_a": "<script>alert(1)</script>"} for row in pair_rows(40, lean=1)]
    project, _ = audited(owner, rows, 20)
    response = owner_client.get(reverse("reports:verdict_file", args=[project.pk]))
    assert "attachment" in response["Content-Disposition"]
    assert "A is better</h2>" in response.text
    assert "&lt;script&gt;" in response.text
    assert not re.search(r"<script|<i>|<link|<form|href=|src=|url\(", response.text)


@pytest.mark.parametrize("size", ["3", "-1", "many", "9" * 30])
def test_an_unusable_audit_size_is_refused_with_the_limits(owner, owner_client, size):
    project, _ = scored_comparison(owner, pair_rows(20, lean=0))
    response = owner_client.post(
        reverse("reports:draw_audit", args=[project.pk]), {"size": size}, follow=True
    )
    assert "Draw between 10 and 5,000" in response.text
    assert not project.audits.exists()


def test_a_class_has_no_verdict(project, owner_client):
    assert owner_client.get(reverse("reports:verdict", args=[project.pk])).status_code == 404
