import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from grader.jobs.models import Heartbeat
from grader.judges.choice import choose
from grader.projects.rubrics import change_rubric
from grader.runs import control
from grader.runs.models import Prediction, Run
from grader.runs.results import current_fit
from tests.support import model_calls
from tests.support.factories import make_item, make_mark
from tests.support.runs import add_essays, connect, run_to_the_end, scored, shown
from tests.support.work import drain


@pytest.fixture
def home(owner_client, project):
    return lambda client=owner_client: client.get(reverse("runs:overview", args=[project.pk])).text


@pytest.fixture
def press(owner_client, project):
    def pressed(name, run=None, **data):
        url = reverse(f"runs:{name}", args=[project.pk, *([run.pk] if run else [])])
        return owner_client.post(url, data, follow=True).text

    return pressed


def test_the_next_step_leads_from_adding_work_to_exporting_it(project, model, home, press):
    assert "Add items" in home()
    items = add_essays(project, 9)
    assert "Start scoring" in home()
    press("start")
    drain()
    assert "Mark about 3 yourself" in home()
    assert "not yet adjusted" in home()
    for item in items[:3]:
        make_mark(item, {"Ideas": 2, "Style": 2})
    assert "6 still need a grade" in home()
    for item in items[3:]:
        make_mark(item, {"Ideas": 2, "Style": 2})
    assert "Export the grades" in home()
    make_item(project, "late")
    assert "Score the 1 that has no score yet" in home()


def test_a_flagged_item_stops_counting_once_it_is_graded(project, model, home):
    add_essays(project, 9)
    run_to_the_end(project)
    first, second, *_ = Prediction.objects.filter(fit=current_fit(project))
    Prediction.objects.update(flags="")
    Prediction.objects.filter(pk__in=[first.pk, second.pk]).update(flags=" torn ")
    assert "<dt>Flagged</dt><dd>2</dd>" in home()

    make_mark(first.item, {"Ideas": 2, "Style": 2})

    assert "<dt>Flagged</dt><dd>1</dd>" in home()


def test_the_built_in_judge_is_called_weak(project, home):
    add_essays(project, 2)

    assert "it is weak" in home()
    assert "Reasons, quotes and feedback need a connected model" in home()


def test_with_no_judge_marking_comes_first(project, home):
    add_essays(project, 9)
    choose(project, "none")

    assert "Start marking" in home()


def test_the_estimate_is_close_to_what_the_run_then_uses(project, server, home):
    connect(project, server, input_price=1000, output_price=0)
    add_essays(project, 20, marked=5)
    estimate = control.estimate(project)
    assert f"${estimate.cost:,.2f}" in home()

    run = run_to_the_end(project)

    assert run.calls_made == estimate.calls == 30
    assert run.cost == pytest.approx(estimate.cost, rel=0.1)
    assert f"${run.cost:,.2f}" in home()


@pytest.mark.parametrize(
    "data", [{"token_budget": "lots"}, {"budget": "nan"}, {"rollouts": "0"}, {"budget": 5}]
)
def test_a_bad_option_is_explained_and_starts_nothing(project, model, press, data):
    add_essays(project, 2)

    assert 'class="notice error"' in press("start", **data)
    assert not project.runs.exists()


def test_a_run_with_no_worker_says_so(project, model, home, press):
    add_essays(project, 2)

    assert "No worker is running" in press("start")
    Heartbeat.objects.create(seat="elsewhere", seen_at=timezone.now())
    assert "No worker is running" not in home()


def test_a_run_is_paused_resumed_and_cancelled_from_the_page(project, server, model, press):
    add_essays(project, 3)
    press("start")
    run = project.runs.get()

    assert "Paused" in press("pause", run)
    drain()
    assert server.calls == []
    assert "Pause</button>" in press("resume", run)
    assert "Start scoring" in press("cancel", run)
    drain()
    assert server.calls == []


def test_a_spent_budget_is_raised_from_the_page(project, model, home, press):
    add_essays(project, 10)
    press("start", token_budget=2500)
    drain()
    assert "reached its budget" in home()

    press("resume", project.runs.get(), token_budget="")
    drain()

    assert project.runs.get().state == Run.State.DONE


def test_failed_items_show_their_reason_and_can_be_tried_again(project, server, model, home, press):
    add_essays(project, 4)
    server.script = lambda call: model_calls.REFUSAL if "Essay 2 " in call.text else None
    run = run_to_the_end(project)
    assert "1 could not be scored" in home()
    assert "refused" in home()
    server.script = None
    server.reset()

    press("retry_failed", run)
    drain()

    assert len(server.calls) == 1
    assert "could not be scored" not in home()


def test_failed_items_are_scored_without_the_judge_only_on_request(project, server, model, home, press):
    add_essays(project, 8, marked=6)
    server.script = lambda call: model_calls.EMPTY if "Essay 7 " in call.text else None
    run_to_the_end(project)
    assert "e7" not in scored(project)

    press("score_unjudged", wanted="yes")
    drain()

    assert shown(project)["e7"].unjudged
    assert "1 is scored from the writing alone" in home()


def test_a_changed_rubric_or_judge_is_pointed_out(project, model, home):
    add_essays(project, 3)
    run_to_the_end(project)
    choose(project, "none")
    assert "The judge or its guidance has changed" in home()

    change_rubric(project, project.rubric.from_dict({**project.rubric_data, "task": "Another task."}))

    assert "The rubric has changed" in home()


def test_another_model_behind_the_same_name_is_pointed_out(project, server, model, home):
    add_essays(project, 2)
    server.model = "loopback-judge-2026-11"
    run_to_the_end(project)
    assert "the server reports" not in home()
    add_essays(project, 1)
    server.model = "loopback-judge-2027-01"

    run_to_the_end(project)

    assert "reports loopback-judge-2026-11, then loopback-judge-2027-01" in home()


def test_only_an_owner_controls_a_run(project, model, reviewer, client_for, home):
    add_essays(project, 2)
    client = client_for(reviewer)

    assert "Start scoring" not in home(client)
    assert client.post(reverse("runs:start", args=[project.pk])).status_code == 403


def test_the_page_makes_as_many_queries_for_a_large_project(project, model, home, django_assert_num_queries):
    add_essays(project, 12, marked=4)
    run_to_the_end(project)
    with CaptureQueriesContext(connection) as small:
        home()
    count = len(small)
    add_essays(project, 60, marked=4)
    run_to_the_end(project)
    project.items.update(grade_total=None)

    with django_assert_num_queries(count):
        home()


def test_late_work_is_offered_without_a_search_for_new_guidance(project, model, home):
    add_essays(project, 42, marked=40)
    run_to_the_end(project, evolve=False, rollouts=1)
    assert 'value="learn" checked' in home()

    make_item(project, "late")

    assert 'value="learn" checked' not in home()
    assert "Estimated from 1 call to the model" in home()
