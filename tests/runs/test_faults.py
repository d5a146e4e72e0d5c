import time
from collections import Counter

import pytest

from grader.judges.choice import choose
from grader.projects.rubrics import change_rubric
from grader.runs import control, handlers, rollouts
from grader.runs.budgets import BUDGET_SPENT
from grader.runs.calls import hopeless, throttle
from grader.runs.models import Call, Lane, Run
from grader.runs.pausing import NO_ROOM
from tests.support import model_calls
from tests.support.factories import PAIR_RUBRIC, make_item, make_project
from tests.support.model_calls import Answer, judgement
from tests.support.model_server import ModelServer
from tests.support.runs import add_essays, connect, run_to_the_end, scored, shown
from tests.support.work import drain, step


def resumed(run):
    control.resume(run)
    drain()
    run.refresh_from_db()
    return run


@pytest.mark.parametrize(
    "fault", ["EMPTY", "REFUSAL", "CUT_SHORT", "HTML_PAGE", "SERVER_ERROR", "DISCONNECT"]
)
def test_an_item_that_never_gets_a_usable_reply_fails_alone_with_its_reason(project, server, model, fault):
    server.script = lambda call: getattr(model_calls, fault) if "Essay 1 " in call.text else None
    add_essays(project, 6)

    run = run_to_the_end(project)

    failed = shown(project)["e1"]
    assert run.state == Run.State.DONE
    assert len(scored(project)) == 5
    assert failed.score is None
    assert failed.error == Call.objects.get(item=failed.item).error != ""
    assert 3 <= sum("Essay 1 " in call.text for call in server.calls) <= 4


@pytest.mark.parametrize("marked", [0, 20])
def test_a_judge_that_is_never_readable_pauses_the_run_early_with_the_cause(project, server, marked):
    connect(project, server, concurrency=4)
    server.script = lambda call: model_calls.REFUSAL
    make_item(project, "blank", {"text": ""})
    add_essays(project, 200, marked=marked)

    run = run_to_the_end(project)

    assert run.state == Run.State.PAUSED
    assert "failed on every item so far. The model refused to answer." in run.reason
    assert len(server.calls) < 60
    server.script = None
    assert resumed(run).state == Run.State.DONE
    assert not run.calls.filter(state=Call.State.FAILED).exists()


@pytest.mark.parametrize(("bad", "pauses"), [(9, False), (15, True)])
def test_bad_items_at_the_top_of_a_file_do_not_keep_the_rest_from_being_scored(project, server, bad, pauses):
    connect(project, server, concurrency=1)
    server.script = lambda call: model_calls.EMPTY if int(call.text.split()[1]) < bad else None
    add_essays(project, 30)

    run = run_to_the_end(project)

    assert (run.state == Run.State.PAUSED) == pauses
    assert (resumed(run).state, len(scored(project))) == (Run.State.DONE, 30 - bad)
    again = control.retry_failed(run)
    drain()
    again.refresh_from_db()
    assert again.state == Run.State.DONE


def test_refusals_that_cost_nothing_pause_the_run_later(project, server, monkeypatch):
    monkeypatch.setattr(hopeless, "MOST_REFUSED", 25)
    connect(project, server, concurrency=1)
    server.script = lambda call: model_calls.TOO_LONG
    add_essays(project, 40)

    assert "failed on every item" in run_to_the_end(project).reason
    assert len(server.calls) == 25


def test_a_bad_reply_is_paid_for_and_tried_again(project, server, model):
    server.script = lambda call: judgement(call, score=99) if call.number == 1 else None
    add_essays(project, 1)

    run = run_to_the_end(project)

    assert run.calls_made == 2
    assert 2 <= shown(project)["e0"].score <= 8


def test_many_items_that_upset_the_server_fail_without_pausing_the_run(project, server, model):
    server.script = lambda call: model_calls.SERVER_ERROR if int(call.text.split()[1]) % 3 == 2 else None
    add_essays(project, 40)

    assert run_to_the_end(project).state == Run.State.DONE
    assert len(scored(project)) == 27


def test_the_last_item_failing_on_the_server_fails_alone(project, server):
    connect(project, server, concurrency=1)
    server.script = lambda call: model_calls.SERVER_ERROR if "Essay 2 " in call.text else None
    add_essays(project, 3)

    run = run_to_the_end(project)
    assert (run.state, len(scored(project))) == (Run.State.DONE, 2)

    again = control.retry_failed(run)
    drain()
    again.refresh_from_db()
    assert (again.state, len(scored(project))) == (Run.State.DONE, 2)


@pytest.mark.parametrize("answer", [model_calls.HANG, model_calls.DRIP])
def test_a_reply_that_never_ends_meets_its_deadline(project, server, answer):
    connect(project, server, deadline_seconds=1)
    server.script = lambda call: answer if call.number == 1 else None
    add_essays(project, 2)

    run_to_the_end(project)

    assert len(scored(project)) == 2


def test_a_pair_with_one_order_missing_is_a_failure(owner, server):
    project = make_project(owner, PAIR_RUBRIC)
    connect(project, server)
    item = make_item(project, "one", {"answer_a": "First.", "answer_b": "Second."})
    server.script = lambda call: model_calls.EMPTY if call.sections["answer_a"] == "Second." else None

    run_to_the_end(project)

    assert rollouts.judgements(project, [item.pk]) == {}
    assert shown(project)["one"].error == rollouts.failures(project, [item.pk])[item.pk]


def test_a_rate_limit_lowers_the_concurrency_and_fails_nothing(project, server):
    model = connect(project, server, concurrency=32)
    server.delay = 0.02
    server.script = lambda call: (
        model_calls.rate_limited() if server.in_flight > 4 or call.number < 3 else None
    )
    add_essays(project, 60)

    run = run_to_the_end(project)

    assert (run.state, len(scored(project))) == (Run.State.DONE, 60)
    assert Lane.objects.get(pk=model.pk).allowed < 32


def test_retry_after_holds_back_every_call_on_the_connection(project, server, owner):
    model = connect(project, server, concurrency=1)
    server.script = lambda call: model_calls.rate_limited(300)
    other = make_project(owner)
    choose(other, model)
    for each in (project, other):
        add_essays(each, 2)
        run = control.start_run(each, None, use_encoder=False)
    while not server.calls:
        step()

    for _ in range(6):
        step(hurry=False)

    assert len(server.calls) == 1
    assert Lane.objects.get().blocked_until > time.time() + 100
    assert control.progress(run).delay


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (model_calls.QUOTA_SPENT, "credit"),
        (model_calls.WRONG_KEY, "key"),
        (model_calls.SERVER_ERROR, "keeps failing"),
        (model_calls.rate_limited(), "keeps failing"),
        (model_calls.rate_limited(86400), "asks for a wait"),
    ],
)
def test_a_server_that_stops_answering_pauses_the_run_where_it_was(project, server, answer, words):
    connect(project, server, concurrency=1)
    server.script = lambda call: answer if call.number > 5 else None
    add_essays(project, 20)

    run = run_to_the_end(project)

    assert run.state == Run.State.PAUSED
    assert words in run.reason
    assert not run.calls.filter(state=Call.State.FAILED).exists()
    server.script = None
    server.reset()
    assert resumed(run).state == Run.State.DONE
    assert (len(server.calls), len(scored(project))) == (15, 20)


def test_a_dead_server_pauses_the_run(project, server, model):
    add_essays(project, 3)
    server.stop()

    run = run_to_the_end(project)

    assert "cannot be reached" in run.reason
    server.start()
    assert resumed(run).state == Run.State.DONE


def test_a_lane_regains_its_concurrency():
    lane = Lane(cap=8, limit=1)
    for _ in range(40):
        throttle.note_answer(lane, 0)

    assert lane.allowed == 8


def test_a_budget_is_not_overspent_even_by_calls_far_dearer_than_the_estimate(project, server):
    connect(project, server, concurrency=32, input_price=1, output_price=0)
    server.script = lambda call: Answer(judgement(call), prompt_tokens=100_000)
    add_essays(project, 40)

    run = run_to_the_end(project, budget=1.05)

    assert (run.state, len(server.calls)) == (Run.State.PAUSED, 10)
    assert run.cost == pytest.approx(1)
    control.set_budget(run, 10, None)
    assert resumed(run).cost == pytest.approx(4)


def test_a_budget_allows_for_long_work_before_it_is_sent(project, server):
    connect(project, server, concurrency=32)
    add_essays(project, 40)
    for number in range(32):
        make_item(project, f"long{number}", {"text": f"Essay {number} is long. " * 4000})
    # The run's first estimate looks only at the two ends.
    add_essays(project, 10)

    run = run_to_the_end(project, token_budget=100_000)

    assert run.reason == BUDGET_SPENT
    assert 50_000 < run.tokens <= 100_000


def test_a_budget_outlasts_a_wave_of_replies_that_are_dearer_than_any_before(project, server):
    connect(project, server, concurrency=32, input_price=1, output_price=0)
    server.delay = 0.05
    server.script = lambda call: Answer(judgement(call), prompt_tokens=10_000 if call.number < 40 else 40_000)
    add_essays(project, 100)

    run = run_to_the_end(project, budget=0.805)

    assert run.reason == BUDGET_SPENT
    assert 0.7 < run.cost <= 0.805


@pytest.mark.parametrize(
    ("tokens", "stage"), [(3_000, Run.Stage.DRAFT), (12_000, Run.Stage.EVOLVE), (16_000, Run.Stage.EVOLVE)]
)
def test_the_budget_includes_the_search_for_guidance(project, model, tokens, stage):
    add_essays(project, 12, marked=12)

    run = run_to_the_end(project, token_budget=tokens)

    assert (run.state, run.stage) == (Run.State.PAUSED, stage)
    assert 0 < run.tokens <= tokens


def test_a_small_run_does_not_wait_for_a_large_one(project, server, owner):
    model = connect(project, server, concurrency=2)
    add_essays(project, 100)
    small = make_project(owner)
    choose(small, model)
    for number in range(5):
        make_item(small, f"s{number}", {"text": f"Small {number}."})
    for each in (project, small):
        control.start_run(each, None, use_encoder=False)

    drain()

    assert max(call.number for call in server.calls if call.text.startswith("Small")) < 50
    assert server.peak <= 2


def test_a_new_run_after_a_cancelled_one_repeats_nothing(project, server):
    connect(project, server, concurrency=1)
    server.script = lambda call: model_calls.QUOTA_SPENT if call.number == 4 else None
    add_essays(project, 6)
    control.cancel(run_to_the_end(project))

    run_to_the_end(project)

    assert (len(server.calls), len(scored(project))) == (7, 6)


def test_changing_the_model_pauses_the_run_and_sends_the_old_one_nothing_more(project, server, model):
    add_essays(project, 4)
    run = control.start_run(project, None, use_encoder=False)
    while not run.calls.exists():
        step()
    with ModelServer() as other:
        connect(project, other)
        drain()
        run.refresh_from_db()
        assert "model was changed" in run.reason

        assert resumed(run).state == Run.State.DONE
    assert (len(server.calls), len(other.calls)) == (0, 4)


def test_changing_the_rubric_pauses_the_run(project, server, model):
    add_essays(project, 4)
    run = control.start_run(project, None, use_encoder=False)
    while not run.calls.exists():
        step()
    change_rubric(project, project.rubric.from_dict({**project.rubric_data, "task": "Discuss homework."}))
    drain()

    assert resumed(run).state == Run.State.DONE
    assert Counter("Discuss homework" in call.prompt for call in server.calls) == {True: 4}


def test_a_nearly_full_disk_pauses_the_run(project, server, model, monkeypatch):
    add_essays(project, 2)
    monkeypatch.setattr(handlers, "free_bytes", lambda: 1000)

    run = run_to_the_end(project)

    assert (run.state, run.reason) == (Run.State.PAUSED, NO_ROOM)


def test_a_failed_download_says_what_to_do_and_the_run_can_go_on_without_it(
    project, model, settings, owner_client
):
    settings.GRADER_ENCODER = "not a model name"
    add_essays(project, 2)

    run = run_to_the_end(project, use_encoder=True)
    assert "GRADER_ENCODER" in run.reason

    owner_client.post(f"/projects/{project.pk}/runs/{run.pk}/resume/", {"without_encoder": ""})
    drain()
    assert len(scored(project)) == 2
