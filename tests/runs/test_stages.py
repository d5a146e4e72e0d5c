from collections import Counter

import pytest

from grader.judges.choice import choose
from grader.projects.models import Item
from grader.projects.rubrics import change_rubric
from grader.runs import control, rollouts
from grader.runs.models import Run, Standing
from grader.runs.results import current_fit, is_stale
from tests.support.factories import PAIR_RUBRIC, make_item, make_mark, make_project
from tests.support.model_calls import judgement, quality
from tests.support.runs import add_essays, connect, run_to_the_end, scored, shown
from tests.support.work import drain, step


def calls_by_text(server):
    return Counter(call.text for call in server.calls)


def test_a_run_with_no_marks_drafts_every_item_from_one_call_each(project, server, model):
    add_essays(project, 12)

    run = run_to_the_end(project)

    assert run.state == Run.State.DONE
    assert len(scored(project)) == len(server.calls) == run.calls_made == 12
    assert shown(project)["e7"].score > shown(project)["e0"].score
    assert not current_fit(project).report["calibrated"]


def test_marked_items_get_three_rollouts_and_the_rest_one_from_a_steady_judge(project, server, model):
    items = add_essays(project, 30, marked=12)

    run_to_the_end(project, evolve=False)

    counts = calls_by_text(server)
    assert [counts[item.work["text"]] for item in items] == [3] * 12 + [1] * 18


def test_the_rest_get_more_rollouts_when_the_marks_show_that_they_help(project, server, model):
    noise = iter([-0.45, 0.45, 0.1, 0.4, -0.1, -0.4, 0.3] * 100)
    server.script = lambda call: judgement(call, min(max(quality(call.text) + next(noise), 0), 1))
    model.concurrency = 1
    model.save()
    items = add_essays(project, 44, marked=40)

    run_to_the_end(project, evolve=False)

    assert calls_by_text(server)[items[-1].work["text"]] > 1


@pytest.mark.parametrize(("options", "each"), [({"rollouts": 2}, 2), ({"method": "paper"}, 3)])
def test_a_fixed_number_of_rollouts_is_exact(project, server, model, options, each):
    add_essays(project, 8, marked=4)

    run_to_the_end(project, evolve=False, **options)

    assert list(calls_by_text(server).values()) == [each] * 8


def test_a_pair_is_judged_in_both_orders_and_identical_answers_in_neither(owner, server):
    project = make_project(owner, PAIR_RUBRIC)
    connect(project, server)
    make_item(project, "apart", {"answer_a": "Good. quality=0.9", "answer_b": "Poor. quality=0.1"})
    make_item(project, "same", {"answer_a": "The same.", "answer_b": "The same."})

    run_to_the_end(project, rollouts=1)

    assert sorted(call.sections["answer_a"][:4] for call in server.calls) == ["Good", "Poor"]
    assert shown(project)["apart"].score > 0
    assert shown(project)["same"].score == pytest.approx(0, abs=1e-6)


def test_recorded_scores_and_no_judge_make_no_call(project, server, model):
    add_essays(project, 6, marked=4)
    project.items.update(recorded={"Ideas": [2], "Style": [3]})
    for source in ("recorded", "none"):
        choose(project, source)

        assert run_to_the_end(project).state == Run.State.DONE
        assert len(scored(project)) == 6
    assert server.calls == []


def test_empty_held_and_excluded_work_is_never_sent(project, server, model):
    make_item(project, "empty", {"text": " "})
    make_item(project, "held", state=Item.State.HELD)
    add_essays(project, 2)
    late = make_item(project, "opted-out")
    control.start_run(project, None, use_encoder=False)
    while not late.calls.exists():
        step()
    project.items.filter(pk=late.pk).update(state=Item.State.EXCLUDED)

    drain()

    assert len(server.calls) == 2
    assert shown(project)["empty"].score is None
    assert shown(project)["empty"].flag_names == ["empty"]


def test_only_the_text_with_names_removed_is_sent(project, server, model):
    item = make_item(project, "one")
    item.set_work({"text": "By Ada Quill."}, {"text": "By [name]."})
    item.save()

    run_to_the_end(project)

    assert [call.text for call in server.calls] == ["By [name]."]


def test_adding_or_replacing_items_scores_only_those(project, server, model):
    items = add_essays(project, 24, marked=12)
    run_to_the_end(project)
    server.reset()
    add_essays(project, 3)
    items[-1].set_work({"text": "A second try. quality=0.5"})
    items[-1].save()
    drain()
    assert control.estimate(project).calls == 4

    run_to_the_end(project)

    assert len(server.calls) == 4
    assert len(scored(project)) == 27


def test_items_added_during_a_run_are_scored_by_it(project, server, model):
    add_essays(project, 3)
    run = control.start_run(project, None, use_encoder=False)
    while run.stage != Run.Stage.JUDGE_REST:
        step()
        run.refresh_from_db()
    add_essays(project, 2)

    drain()

    assert len(scored(project)) == 5


def test_a_saved_mark_refits_with_no_new_call(project, server, model):
    items = add_essays(project, 8)
    run_to_the_end(project)
    before = shown(project)["e7"].score
    server.reset()

    for item in items[1:6]:
        make_mark(item, {"Ideas": 1, "Style": 1})
    drain()

    assert shown(project)["e7"].score < before
    assert server.calls == []
    assert project.jobs.filter(name="runs.refit").count() == 1


def test_a_mark_saved_during_a_run_adds_no_call_to_it(project, server, model):
    items = add_essays(project, 8)
    control.start_run(project, None, use_encoder=False)
    make_mark(items[0], {"Ideas": 1, "Style": 1})

    drain()

    assert len(server.calls) == 8


def test_an_edited_rubric_leaves_stale_scores_until_the_next_run(project, server, model):
    add_essays(project, 4)
    run_to_the_end(project)
    change_rubric(project, project.rubric.from_dict({**project.rubric_data, "task": "Argue about homework."}))
    drain()
    assert is_stale(project, current_fit(project))
    assert len(scored(project)) == len(server.calls) == 4

    run_to_the_end(project)

    assert not is_stale(project, current_fit(project))
    assert len(server.calls) == 8


def test_a_frozen_grader_does_not_search_for_guidance(project, server, model, owner):
    from grader.runs.distributions import loaded

    add_essays(project, 14, marked=12)
    run_to_the_end(project, evolve=False)
    other = make_project(owner)
    connect(other, server)
    add_essays(other, 14, marked=12)
    Standing.objects.create(project=other, frozen_fit=loaded(current_fit(project)).frozen().to_bytes())
    server.reset()

    run_to_the_end(other)

    assert len(server.calls) == len(scored(other)) == 14


def test_a_trial_judges_the_marks_and_changes_no_score(project, server, model):
    items = add_essays(project, 6, marked=3)

    trial = control.start_trial(project, None, model)
    drain()

    trial.refresh_from_db()
    assert trial.state == Run.State.DONE
    assert len(rollouts.judgements_under(trial.prompt, [item.pk for item in items], mirrored=False)) == 3
    assert current_fit(project) is None


def test_a_project_with_nothing_to_score_says_so(project):
    with pytest.raises(control.RunError, match="Add some items"):
        control.start_run(project, None)
