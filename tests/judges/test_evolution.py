import json
import random
from dataclasses import replace

import pytest

from grader.judges.connected import ConnectedJudge
from grader.judges.interface import JudgeError
from grader.judges.models import Connection
from predictions import evolution
from predictions.evolution import Example, Reflect, Score, Status
from predictions.evolution.copying import without_copied_words
from predictions.evolution.reflection import read_guidance
from predictions.judgement import Judgement
from tests.judges.tuning import RUBRIC, marked_class, prejudiced, search
from tests.support import model_calls as calls
from tests.support.factories import ESSAY_RUBRIC, PAIR_RUBRIC
from tests.support.model_server import MODEL, Quirks


def search_through(server, examples):
    judge = ConnectedJudge(Connection(base_url=server.url, model=MODEL))

    def reflect(request):
        try:
            return judge.reflect(request.messages).text
        except JudgeError:
            return None

    def score(example, request):
        return judge.score(RUBRIC, request.guidance, example.work, request.rollout).judgement

    return search(examples, score, reflect, room=judge.reflection_chars)


def noisy(seed, fault=0.0):
    lot = random.Random(seed)

    def score(example, request):
        faulty = "colour" in example.work["text"] and not request.guidance
        return example.scores["Ideas"] + lot.gauss(0, 0.5) - fault * faulty

    return score


def numbered(request):
    return f"Attempt {request.number}."


def test_a_fault_is_found_from_the_errors_shown_and_a_worse_prompt_is_rejected(server):
    server.script = prejudiced
    found, steps = search_through(server, marked_class(60))
    plain, worse, mended = found.versions[:3]
    assert (worse.guidance, worse.status, worse.validation) == ("Reward brevity.", Status.WORSE, None)
    assert (found.guidance, mended.parent) == ("Do not penalise the word colour.", 0)
    assert mended.validation.miss < 0.3 < 1 < plain.validation.miss
    briefs = "".join(request.prompt for step in steps for request in step if isinstance(request, Reflect))
    assert {e.key for e in marked_class(60) if e.work["text"] in briefs} <= set(found.training)
    assert "scripted reason" in briefs and "scripted reason" not in found.model_dump_json()


@pytest.mark.parametrize("silently", [False, True])
def test_reflection_shrinks_until_it_fits_a_context_that_the_server_does_not_state(server, silently):
    server.script = lambda call: calls.guidance("Accept colour.") if call.is_reflection else prejudiced(call)
    server.quirks = Quirks(context=4096, cuts_silently=silently)
    found, _ = search_through(server, marked_class(60, words=150))
    assert "colour" in found.guidance
    assert found.reflection_length < 4096 * 4


@pytest.mark.parametrize("room", [2_500, 4_000, 12_000, 60_000])
def test_a_reflection_never_outgrows_its_room(room):
    rubric = RUBRIC.model_copy(update={"task": "Discuss. " * 5_000, "passage": "Once. " * 9_000})
    examples = [replace(e, work={**e.work, "question": "Why? " * 900}) for e in marked_class(40, words=2_000)]
    _, steps = search(examples, noisy(0), lambda request: f"Rule {request.number}. " * 400, rubric, room=room)
    briefs = [step[0].prompt for step in steps if isinstance(step[0], Reflect)]
    assert len(briefs) == 3
    assert all(len(brief) <= room and "<text-" in brief for brief in briefs)


def test_tuning_on_a_hundred_marks_takes_at_most_290_calls_in_14_waves():
    found, steps = search(marked_class(400), noisy(1, fault=3), numbered)
    requests = [request for step in steps for request in step]
    assert (len(found.training), len(found.validation), bool(found.winner)) == (50, 50, True)
    assert len(set(requests)) == len(requests) == evolution.most_calls(400) <= 290
    assert sum(-(-len(step) // 64) for step in steps) <= 14


def test_guidance_that_changes_only_the_noise_is_seldom_adopted():
    outcomes = [search(marked_class(40, seed), noisy(seed), numbered)[0] for seed in range(40)]
    assert sum(bool(found.winner) for found in outcomes) <= 4


@pytest.mark.parametrize(("paper", "adopted"), [(False, False), (True, True)])
def test_mending_an_offset_that_calibration_mends_wins_only_under_the_papers_rule(paper, adopted):
    def score(example, request):
        return example.scores["Ideas"] + len(example.work["text"]) % 3 / 10 - (0 if request.guidance else 3)

    found, steps = search(marked_class(60), score, numbered, paper=paper)
    assert bool(found.guidance) is adopted
    assert not paper or sum(map(len, steps)) == evolution.most_calls(60, paper=True)


def test_guidance_that_only_fits_the_training_marks_loses_on_the_others():
    examples, ordinary = marked_class(60), noisy(2)
    training = evolution.outcome(evolution.start(RUBRIC, examples)[0]).training

    def score(example, request):
        if request.guidance:
            return example.scores["Ideas"] + 0.01 if example.key in training else 5
        return ordinary(example, request)

    assert search(examples, score, numbered)[0].guidance == ""


def test_guidance_cannot_win_by_failing_on_the_hard_items():
    def score(example, request):
        hard = "colour" in example.work["text"]
        return None if hard and request.guidance else example.scores["Ideas"] - 4 * hard

    found, _ = search(marked_class(60), score, numbered)
    assert [version.status for version in found.versions] == [Status.CHOSEN, *[Status.UNREADABLE] * 3]


@pytest.mark.parametrize(
    ("score", "reflect"),
    [
        (lambda example, request: None, numbered),
        (noisy(3), lambda request: None),
        (noisy(3), lambda request: "<new_guidance></new_guidance>"),
        (lambda example, request: 5, numbered),
    ],
    ids=["no score", "no reflection", "empty guidance", "one score for all"],
)
def test_a_useless_judge_leaves_the_rubric_alone(score, reflect):
    assert search(marked_class(20), score, reflect)[0].winner == 0


def test_equal_and_partial_marks_give_a_finite_result():
    examples = [
        replace(e, scores={"Ideas": 3} if n % 9 else {"Style": 3}) for n, e in enumerate(marked_class(18))
    ]
    said = Judgement({"Ideas": [2], "Style": [4]})
    found, _ = search(examples, lambda example, request: said, numbered, ESSAY_RUBRIC)
    assert (found.winner, found.versions[0].validation.miss, found.versions[0].validation.nmse) == (
        0,
        1,
        None,
    )


def test_audit_items_and_flagged_work_stay_out_and_too_few_marks_ask_for_nothing():
    examples = marked_class(12)
    examples[0] = replace(examples[0], audit=True)
    examples[1] = replace(examples[1], signals=frozenset({"addressed-to-grader"}))
    _, requests = evolution.start(RUBRIC, examples)
    assert {request.key for request in requests} == {example.key for example in examples[2:]}
    state, requests = evolution.start(RUBRIC, examples[:-1])
    assert (requests, evolution.outcome(state).winner) == ([], 0)


def test_an_item_that_is_withdrawn_part_way_is_not_shown():
    examples = marked_class(20)
    state, requests = evolution.start(RUBRIC, examples)
    gone = next(example for example in examples if example.key == requests[0].key)
    rest = [example for example in examples if example is not gone]
    _, [reflection] = evolution.step(RUBRIC, rest, state, [Judgement({"Ideas": [0]})] * len(requests))
    assert gone.work["text"] not in reflection.prompt


def test_swapping_the_two_systems_gives_the_same_reflections():
    answers = [example.work["text"] for example in marked_class(40)]
    pairs = list(zip(answers[::2], answers[1::2], strict=True))

    def briefs(pairs):
        def gap(a, b):
            return round(2 * (calls.quality(a) - calls.quality(b)), 2)

        def score(example, request):
            return (
                gap(**{name[-1]: text for name, text in example.work.items()}) + (-1) ** request.rollout / 2
            )

        examples = [
            Example(str(n), {"answer_a": a, "answer_b": b}, {"helpfulness": gap(a, b)})
            for n, (a, b) in enumerate(pairs)
        ]
        _, steps = search(examples, score, numbered, PAIR_RUBRIC)
        assert {request.rollout for request in steps[0] if isinstance(request, Score)} == {0, 1}
        return [step[0].prompt for step in steps if isinstance(step[0], Reflect)]

    assert briefs(pairs) == briefs([(b, a) for a, b in pairs])
    assert "too high on 10 and too low on 0" in briefs(pairs)[0]


@pytest.mark.parametrize(
    ("sentence", "kept"),
    [
        ("Reward lines like my GRANDMOTHER sewed every blazer, by hand.", False),
        ("Credit phrases such as “sewed every blazer”.", False),
        ("Essays like Priyanka's deserve more.", False),
        ("Priyanka was marked too low.", False),
        ("Pupil 4482913 was marked too low.", False),
        ("奖励我的祖母亲手缝制这样的句子。", False),
        ("Reward a clear claim with support.", True),
        ("Personal stories about a grandmother count as evidence.", True),
    ],
)
def test_guidance_loses_each_sentence_that_repeats_a_student(sentence, kept):
    text = "I am Priyanka, 4482913. My grandmother sewed every blazer by hand: a clear claim with support."
    text += "我的祖母亲手缝制"
    guidance, removed = without_copied_words(
        f"1. Be fair.\n{sentence}\nUse 3.5 rarely.", [{"text": text}], ESSAY_RUBRIC
    )
    assert guidance == f"1. Be fair.\n{sentence if kept else ''}\nUse 3.5 rarely."
    assert removed == (not kept)


def test_a_search_stores_no_copied_words():
    examples = marked_class(20)
    copied = examples[0].work["text"][:80]
    found, _ = search(examples, noisy(0, fault=4), lambda request: f"Be fair. Reward {copied}.")
    assert (found.versions[1].guidance, found.versions[1].removed) == ("Be fair.", 1)
    assert copied not in json.dumps(found.model_dump())


def test_guidance_is_read_from_its_tags_or_else_whole():
    draft = "<think><new_guidance>Draft.</new_guidance></think>"
    assert (
        read_guidance(f"{draft}I use <new_guidance> tags. <new_guidance>\nFinal.\n</new_guidance> Bye.")
        == "Final."
    )
    assert read_guidance(f"{draft} Be stricter.") == "Be stricter."
    assert read_guidance("A long rule. " * 1_000).endswith("rule.")
