"""Runs with a real encoder and built-in judge, both tiny and untrained."""

import random

import pytest

from grader.runs.models import Reading, Run
from grader.runs.results import current_fit
from grader.runs.stages import reading
from tests.support.factories import make_item, make_mark
from tests.support.model_calls import judgement
from tests.support.runs import add_essays, run_to_the_end, scored
from tests.support.tiny_models import save_chat_model, save_encoder


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder")), save_chat_model(tmp_path_factory.mktemp("chat"))


@pytest.fixture(autouse=True)
def tiny_models(folders, settings):
    settings.GRADER_ENCODER, settings.GRADER_JUDGE_MODEL = map(str, folders)


def encoded():
    return set(Reading.objects.exclude(states=None).values_list("item", flat=True))


def test_the_built_in_judge_scores_each_item_once_and_a_small_class_is_read_whole(project):
    add_essays(project, 8, marked=4)

    run = run_to_the_end(project, use_encoder=True, rollouts=3)

    assert run.state == Run.State.DONE
    assert run.calls_made == len(scored(project)) == len(encoded()) == 8


@pytest.mark.parametrize("is_default_model", [True, False])
def test_only_the_default_built_in_model_is_left_out_until_it_is_shown_to_help(
    project, owner_client, settings, monkeypatch, is_default_model
):
    if is_default_model:
        monkeypatch.setattr("grader.runs.fitting.DEFAULT_JUDGE_MODEL", settings.GRADER_JUDGE_MODEL)
    add_essays(project, 8, marked=4)

    run_to_the_end(project)

    assert len(scored(project)) == 8
    assert (
        "Its scores are left out" in owner_client.get(f"/projects/{project.pk}/").text
    ) == is_default_model


def test_a_large_project_is_not_read_whole_when_the_encoder_does_not_help(
    project, server, model, monkeypatch
):
    monkeypatch.setattr(reading, "LARGE_PROJECT", 50)
    # The marks follow a secret that the judge knows and the text does not show.
    chance = random.Random(0)
    items = [
        make_item(project, str(n), {"text": f"Uniforms save {chance.random()} hours."}) for n in range(70)
    ]
    secret = {item.work["text"]: chance.randint(1, 4) for item in items}
    server.script = lambda call: judgement(call, score=secret[call.text])
    for item in items[:45]:
        make_mark(item, dict.fromkeys(project.rubric.names, secret[item.work["text"]]))

    run_to_the_end(project, use_encoder=True, evolve=False)

    assert current_fit(project).report["encoder_helps"] is False
    assert encoded() == {item.pk for item in items[:45]}
    assert len(scored(project)) == 70


def test_a_large_project_is_read_whole_while_the_marks_are_too_few_to_tell(project, model, monkeypatch):
    monkeypatch.setattr(reading, "LARGE_PROJECT", 5)
    add_essays(project, 10, marked=3)

    run_to_the_end(project, use_encoder=True)

    assert len(encoded()) == 10
