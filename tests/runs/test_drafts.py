"""Every item gets a draft first, keeps one throughout, and the rest of the run can be timed and skipped."""

from collections import Counter

import pytest
from django.urls import reverse
from django.utils import timezone

from grader.exports.frozen import freeze
from grader.jobs.models import Heartbeat
from grader.judges.models import Connection
from grader.projects.rubrics import change_rubric
from grader.runs import control, rollouts
from grader.runs.fitting import refit
from grader.runs.models import Call, Evolution, Lane, PromptVersion, Run
from grader.runs.stages import judging
from grader.runs.versions import adopt_guidance, current_guidance
from tests.api.clients import Api
from tests.runs.test_searching import MENDING, blind_until_mended
from tests.support.factories import PAIR_RUBRIC, make_item, make_project
from tests.support.model_calls import REFUSAL
from tests.support.runs import add_essays, connect, run_to_the_end, scored
from tests.support.work import drain, step

ITEM_COUNT, MARK_COUNT = 52, 40


@pytest.fixture
def items(project, server, model):
    server.script = blind_until_mended
    return add_essays(project, ITEM_COUNT, marked=MARK_COUNT)


def start_and_reach(project, stage, **options):
    run = control.start_run(project, None, use_encoder=False, **options)
    while run.stage != stage:
        assert step()
        run.refresh_from_db()
    return run


def test_the_pages_show_a_draft_of_every_item_before_the_search_makes_a_call(project, server, items):
    run = start_and_reach(project, Run.Stage.EVOLVE)

    assert len(scored(project)) == len(server.calls) == ITEM_COUNT
    assert control.progress(run).drafts_ready


@pytest.mark.parametrize("options", [{"evolve": False}, {"evolve": False, "rollouts": 3}])
def test_every_item_is_asked_about_once_before_any_is_repeated(project, server, model, items, options):
    model.concurrency = 1
    model.save()

    run_to_the_end(project, **options)

    assert len({call.text for call in server.calls[:ITEM_COUNT]}) == ITEM_COUNT < len(server.calls)


def test_a_large_project_drafts_a_bounded_number_of_items_before_the_search(project, items, monkeypatch):
    for module in (control, judging):
        monkeypatch.setattr(module, "LARGE_PROJECT", 8)

    run = start_and_reach(project, Run.Stage.EVOLVE)

    assert len(rollouts.judgements(project, [item.pk for item in items[MARK_COUNT:]])) == 8
    assert not control.progress(run).drafts_ready
    drain()
    assert len(scored(project)) == ITEM_COUNT


def test_the_drafts_stay_through_every_step_pause_and_resume_until_guidance_replaces_them(
    project, server, items
):
    run = start_and_reach(project, Run.Stage.APPLY_GUIDANCE)
    assert current_guidance(project) == MENDING
    control.pause(run)
    control.resume(run)

    while step():
        assert len(rollouts.judgements(project, [item.pk for item in items])) == ITEM_COUNT

    run.refresh_from_db()
    assert (run.state, run.prompt.guidance, run.version.guidance) == (Run.State.DONE, MENDING, MENDING)
    assert sum(not call.is_reflection for call in server.calls) == run.calls.count()


@pytest.mark.parametrize("stop", [control.cancel, control.pause, control.skip_refinement])
def test_stopping_just_after_guidance_is_adopted_keeps_every_draft(project, items, stop):
    stop(start_and_reach(project, Run.Stage.APPLY_GUIDANCE))
    drain()
    refit(project)

    assert len(scored(project)) == ITEM_COUNT
    assert rollouts.shaped_prompt(project) == set()


def test_skipping_discards_unapplied_guidance_so_late_work_is_scored_like_the_rest(project, server, items):
    control.skip_refinement(start_and_reach(project, Run.Stage.APPLY_GUIDANCE))
    drain()
    assert freeze(project, "v1").marks == MARK_COUNT
    assert control.estimate(project).evolves
    add_essays(project, 1)
    server.reset()

    run_to_the_end(project, drafts_only=True)

    assert [call.guidance for call in server.calls] == [""]
    assert len(scored(project)) == ITEM_COUNT + 1


@pytest.mark.parametrize(
    ("options", "stage"), [({"evolve": False}, Run.Stage.DRAFT), ({}, Run.Stage.APPLY_GUIDANCE)]
)
def test_a_resumed_run_drafts_new_items_before_its_waiting_calls(project, items, options, stage):
    run = start_and_reach(project, stage, **options)
    control.pause(run)
    [added] = add_essays(project, 1)

    start_and_reach(project, Run.Stage.DRAFT, **options)

    waiting = run.calls.filter(state=Call.State.WAITING, id__lt=added.calls.get().pk)
    assert not waiting.exclude(prompt=run.prompt, rollout=0).exists()
    drain()
    assert len(rollouts.judgements(project, [items[0].pk])[items[0].pk]) == 3


@pytest.mark.parametrize("change", ["rubric", "model", "guidance"])
def test_the_drafts_are_not_called_ready_once_skipping_would_replace_them(project, model, items, change):
    run = start_and_reach(project, Run.Stage.EVOLVE)

    if change == "rubric":
        change_rubric(
            project, project.rubric.from_dict(project.rubric_data | {"task": "Argue about homework."})
        )
    elif change == "model":
        Connection.objects.update(model="another-model")
    else:
        adopt_guidance(project, "Reward brevity.", PromptVersion.Origin.EDITED)

    assert not control.progress(run).drafts_ready


@pytest.mark.parametrize("is_paused", [False, True])
@pytest.mark.parametrize("stage", [Run.Stage.DOWNLOAD, Run.Stage.EVOLVE])
def test_skipping_finishes_with_one_call_for_each_item(project, server, items, stage, is_paused):
    run = start_and_reach(project, stage)
    if is_paused:
        control.pause(run)

    control.skip_refinement(run)
    control.pause(run)
    control.resume(run)
    drain()

    assert project.runs.get().state == Run.State.DONE
    assert len(server.calls) == len(scored(project)) == ITEM_COUNT
    assert not Evolution.objects.exists()


def test_skipping_drops_waiting_repeats_and_keeps_both_orders_of_a_pair(owner, server):
    project = make_project(owner, PAIR_RUBRIC)
    connect(project, server)
    make_item(project, "pair", {"answer_a": "Good. quality=0.9", "answer_b": "Poor. quality=0.1"})
    run = start_and_reach(project, Run.Stage.DRAFT, rollouts=6)
    assert run.calls.filter(state=Call.State.WAITING).count() == 6

    control.skip_refinement(run)
    drain()

    assert sorted(call.sections["answer_a"][:4] for call in server.calls) == ["Good", "Poor"]


def test_skipping_does_not_retry_a_failed_draft(project, server, items):
    server.script = lambda call: REFUSAL if call.text == items[-1].work["text"] else None
    run = start_and_reach(project, Run.Stage.EVOLVE)
    server.reset()

    control.skip_refinement(run)
    drain()

    assert (server.calls, len(scored(project))) == ([], ITEM_COUNT - 1)


def test_a_later_run_refines_skipped_drafts_without_paying_for_them_again(project, server, items):
    run_to_the_end(project, drafts_only=True)

    run_to_the_end(project)

    assert current_guidance(project) == MENDING
    unguided = Counter(call.text for call in server.calls if not (call.guidance or call.is_reflection))
    assert set(unguided.values()) == {1}


def test_work_added_after_the_search_starts_no_second_search(project, server, items):
    start_and_reach(project, Run.Stage.APPLY_GUIDANCE)
    reflection_count = sum(call.is_reflection for call in server.calls)
    add_essays(project, 1)

    drain()

    assert len(scored(project)) == ITEM_COUNT + 1
    assert sum(call.is_reflection for call in server.calls) == reflection_count


def test_the_estimate_covers_the_drafts_that_adopted_guidance_replaces(project, items):
    most_calls = control.estimate(project).most_calls

    assert run_to_the_end(project).calls_made <= most_calls


def test_the_page_gives_the_time_of_the_whole_rest_and_skips_it(project, items, owner_client):
    Heartbeat.objects.create(seat="worker", seen_at=timezone.now())
    run = start_and_reach(project, Run.Stage.EVOLVE)
    Run.objects.update(call_seconds=60 * run.calls_made)
    Lane.objects.update(blocked_until=float(2**40))
    step(hurry=False)
    Lane.objects.update(blocked_until=0)

    page = owner_client.get(reverse("runs:overview", args=[project.pk])).text

    # 3 rounds of 1 + 40 calls and 80 repeats, 8 at a time, and 2 call times for each reflection.
    assert control.progress(run).run_seconds_left == pytest.approx(60 * ((3 * 41 + 80) / 8 + 3 * 2))
    assert "The drafts are ready." in page
    assert "The judge may need about 31 minutes more." in page
    owner_client.post(reverse("runs:skip", args=[project.pk, run.pk]))
    drain()
    page = owner_client.get(reverse("runs:overview", args=[project.pk])).text
    assert "Start reviewing" in page
    assert "Learn more from your 40 marks" in page


def test_the_api_estimates_starts_and_skips_to_drafts(project, server, items, owner):
    api, url = Api(owner), f"/projects/{project.pk}"
    assert api(f"GET {url}/estimate?drafts_only=true")["most_calls"] == ITEM_COUNT
    run = api(f"POST {url}/runs", {"use_encoder": False})
    assert (run["can_skip"], run["drafts_ready"]) == (True, False)

    assert not api(f"POST {url}/runs/{run['id']}/skip")["can_skip"]
    drain()

    assert api(f"POST {url}/runs/{run['id']}/skip")["state"] == "done"
    api(f"POST {url}/runs", {"use_encoder": False, "drafts_only": True})
    drain()
    assert len(server.calls) == ITEM_COUNT
