import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from time import time

import pytest

from grader.judges.completions import Dialect
from grader.judges.connected import ConnectedJudge
from grader.judges.interface import Action, JudgeError, Usage
from grader.judges.models import Connection
from tests.support import model_calls as calls
from tests.support.factories import ESSAY_RUBRIC
from tests.support.model_calls import Answer, error
from tests.support.model_server import MODEL, QUIRKS, ModelServer, Quirks

WORK = {"text": "Uniforms save time every single morning. quality=1"}
KEY = "sk-test-1f9c3a7e"


def judge_at(server, key="", **fields):
    connection = Connection(base_url=server.url, model=MODEL, **fields)
    connection.set_key(key)
    return ConnectedJudge(connection)


def score(judge, work=WORK, attempt=0):
    return judge.score(ESSAY_RUBRIC, "", work, 0, attempt)


def failure(judge, work=WORK):
    with pytest.raises(JudgeError) as caught:
        score(judge, work)
    return caught.value


def essay(characters):
    return {"text": ("One more point about uniforms. " * characters)[:characters]}


def test_one_call_scores_every_criterion_and_reports_its_tokens_and_model(server):
    server.model = "loopback-judge-2027"
    reply = score(judge_at(server))
    assert reply.judgement.scores == {"Ideas": [4], "Style": [4]}
    assert reply.judgement.quotes["Ideas"] in WORK["text"]
    assert reply.model == "loopback-judge-2027"
    assert reply.usage == Usage(len(server.calls[0].prompt) // 4, 0, len(reply.text) // 4)
    assert server.calls[0].body.keys() == {"model", "messages", "max_tokens", "response_format"}


@pytest.mark.parametrize("name", QUIRKS)
def test_an_untested_connection_works_on_each_kind_of_server_and_remembers_its_dialect(server, name):
    server.quirks = QUIRKS[name]
    judge = judge_at(server, reasoning_effort="none", findings={"temperature": True})
    assert score(judge).judgement.scores["Ideas"] == [4]
    server.reset()
    assert score(judge).usage.input_tokens > 300
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("answer", "action", "words"),
    [
        (calls.HTML_PAGE, Action.RETRY, "web page"),
        (calls.BROKEN_JSON, Action.RETRY, "other than a model's reply"),
        (calls.ERROR_WITH_200, Action.RETRY, "failed"),
        (Answer(body='{"choices": null}'), Action.RETRY, "no reply"),
        (Answer(body='{"choices": [7], "usage": 3}'), Action.RETRY, "empty"),
        (Answer(body='{"error": {"code": 402, "message": "Pay."}}'), Action.PAUSE, "credit"),
        (calls.EMPTY, Action.RETRY, "empty"),
        (calls.REFUSAL, Action.RETRY, "refused"),
        (calls.CUT_SHORT, Action.RETRY, "cut short"),
        (Answer('{"Ideas": 3, "Style": 3}', finish_reason="length"), Action.RETRY, "cut short"),
        (Answer("", finish_reason="content_filter"), Action.RETRY, "content filter"),
        (Answer('{"Ideas": 3}'), Action.RETRY, "no score for “Style”"),
        (calls.DISCONNECT, Action.RETRY, "broke"),
        (calls.SERVER_ERROR, Action.RETRY, "500"),
        (Answer(status=502, body="<html>Bad gateway</html>"), Action.RETRY, "502"),
        (calls.QUOTA_SPENT, Action.PAUSE, "quota"),
        (error(429, code="project_spend_limit_exceeded"), Action.PAUSE, "quota"),
        (error(429, "Limit on requests per day reached."), Action.PAUSE, "quota"),
        (calls.rate_limited(7200), Action.PAUSE, "120 minutes"),
        (calls.WRONG_KEY, Action.PAUSE, "API key"),
        (error(400, "API key not valid."), Action.PAUSE, "API key"),
        (error(403), Action.PAUSE, "does not allow"),
        (calls.UNKNOWN_MODEL, Action.PAUSE, "no such model"),
        (calls.TOO_LONG, Action.FAIL, "too long"),
        (error(500, "the request exceeds the available context size"), Action.FAIL, "too long"),
        (Answer(status=413, body=""), Action.FAIL, "too long"),
        (error(400, code="content_filter"), Action.FAIL, "content filter"),
        (error(400, f"Cannot read {WORK['text']} with {KEY}"), Action.FAIL, "400"),
    ],
)
def test_a_fault_is_classed_and_explained_without_the_work_or_the_key(server, answer, action, words):
    server.script = lambda call: answer
    problem = failure(judge_at(server, KEY))
    assert (problem.action, len(server.calls)) == (action, 1)
    assert words in str(problem)
    assert "Uniforms" not in str(problem) and KEY not in str(problem)
    assert problem.reply is None or problem.reply.judgement is None


def test_an_unusable_reply_still_reports_what_it_cost(server):
    server.script = lambda call: "I would give it a three."
    assert failure(judge_at(server)).reply.usage.output_tokens == 6


def test_a_busy_server_is_blameless_and_its_wait_is_read_in_each_form(server):
    judge = judge_at(server)
    in_ten_minutes = formatdate(time() + 600, usegmt=True)
    forms = [
        {"Retry-After": "7"},
        {"retry-after-ms": "1500"},
        {"Retry-After": in_ten_minutes},
        {"Retry-After": "nan"},
    ]
    server.script = lambda call: error(429, headers=forms[call.number - 1])
    problems = [failure(judge) for _ in forms]
    assert all(problem.blameless and problem.overloaded for problem in problems)
    assert [problem.retry_after for problem in problems] == [7, 1.5, pytest.approx(450, abs=150), None]


def test_a_dead_server_is_named_and_no_item_is_blamed(server):
    judge = judge_at(server)
    server.stop()
    problem = failure(judge)
    assert problem.blameless
    assert "127.0.0.1 cannot be reached" in str(problem)


@pytest.mark.parametrize("answer", [calls.HANG, Answer("x" * 100_000, drip=0.02)])
def test_a_reply_that_hangs_or_drips_meets_the_deadline(server, answer):
    server.script = lambda call: answer
    problem = failure(judge_at(server, deadline_seconds=0.3))
    assert problem.action == Action.RETRY
    assert "within 0.3 seconds" in str(problem)


def test_a_reply_cut_short_gets_more_room_next_time_and_so_do_later_items(server):
    server.script = lambda call: f"<think>{'hm ' * 4000}</think>{calls.judgement(call)}"
    judge = judge_at(server)
    assert "cut short" in str(failure(judge))
    assert score(judge, attempt=1).judgement
    assert score(judge).judgement


def test_only_a_model_that_never_manages_the_whole_reply_is_asked_for_scores_alone(server):
    def too_small(call):
        return '{"Ideas": 2, "Style": 1}' if "Give only the scores" in call.prompt else call.messages[0]

    small, capable = judge_at(server), judge_at(server)
    score(capable)
    server.script = too_small
    for judge, attempt in [(small, 0), (small, 1), (capable, 2)]:
        with pytest.raises(JudgeError):
            score(judge, attempt=attempt)
    assert server.calls[1].prompt != server.calls[2].prompt
    assert score(small, attempt=2).judgement.to_dict() == {"scores": {"Ideas": [2], "Style": [1]}}


def test_a_prompt_that_fits_is_not_failed_for_the_room_asked_for_its_reply(server):
    complaint = (
        "This model's maximum context length is 2048 tokens (500 in the messages, 1780 in the completion)."
    )
    server.script = lambda call: error(400, complaint) if "max_tokens" in call.body else None
    assert score(judge_at(server)).judgement


def test_nothing_from_the_environment_reaches_the_server(server, monkeypatch):
    with ModelServer() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        score(judge_at(server))
        score(judge_at(server, KEY))
    assert [call.headers.get("authorization") for call in server.calls] == [None, f"Bearer {KEY}"]
    assert "ambient" not in str([call.headers for call in server.calls])


def test_a_redirect_is_not_followed(server):
    with ModelServer() as other:
        moved = Answer(status=307, body="", headers={"Location": f"{other.url}/chat/completions"})
        server.script = lambda call: moved
        assert failure(judge_at(server, KEY)).action == Action.PAUSE
        assert other.calls == []


@pytest.mark.parametrize(
    ("context", "characters"), [(4096, 40_000), (4096, 15_500), (2048, 7_000), (3000, 30_000), (3000, 14_000)]
)
def test_a_prompt_that_the_server_cuts_silently_is_never_scored(server, context, characters):
    server.quirks = Quirks(context=context, cuts_silently=True)
    judge = judge_at(server)
    assert score(judge, essay(3_000)).judgement
    problem = failure(judge, essay(characters))
    assert problem.action == Action.FAIL
    assert "only part of the work" in str(problem)
    server.reset()
    assert failure(judge, essay(characters + 50)).action == Action.FAIL
    assert score(judge, essay(4_000)).judgement
    assert len(server.calls) == 2


def test_a_server_that_cuts_to_half_its_context_is_told_from_a_whole_prompt_of_that_count(server):
    def halving(call):
        tokens = len(call.prompt) // 4
        return Answer(calls.ordinary(call), prompt_tokens=2050 if tokens > 4096 else tokens)

    server.script, judge = halving, judge_at(server)
    score(judge_at(server), essay(1))
    exactly = essay(4 * 2050 - len(server.calls[0].prompt) + 1)
    assert score(judge, exactly).judgement
    assert "only part" in str(failure(judge, essay(20_000)))
    assert score(judge, exactly).judgement


def test_the_first_prompt_of_a_run_is_checked_for_a_cut_too(server):
    server.quirks = QUIRKS["ollama"]
    assert "only part" in str(failure(judge_at(server), essay(17_000)))


@pytest.mark.parametrize(
    ("counted", "checks"),
    [(lambda call: len(call.prompt) // 9, 1), (lambda call: 10, 0), (lambda call: 400, 2)],
    ids=["a thrifty tokeniser", "a small stand-in", "a large stand-in"],
)
def test_a_low_count_alone_does_not_convict(server, counted, checks):
    server.script = lambda call: Answer(calls.ordinary(call), prompt_tokens=counted(call))
    judge = judge_at(server)
    assert all(score(judge, essay(size)).judgement for size in (8_000, 9_000, 12_000))
    assert len(server.calls) == 3 + checks


def test_without_counts_the_stated_context_decides(server):
    server.quirks = Quirks(reports_usage=False)
    judge = judge_at(server, context_tokens=2048)
    assert score(judge, essay(3_000)).judgement
    assert failure(judge, essay(9_000)).action == Action.FAIL
    assert judge.reflection_chars < 2048 * 3


def test_one_judge_holds_many_calls_at_once(server):
    all_arrived = threading.Event()

    async def wait_for_the_rest(call):
        if server.in_flight == 130:
            all_arrived.set()
        while not all_arrived.is_set():
            await asyncio.sleep(0.05)

    server.script, judge = wait_for_the_rest, judge_at(server, deadline_seconds=120)
    with ThreadPoolExecutor(130) as pool:
        assert all(reply.judgement for reply in pool.map(lambda _: score(judge), range(130)))


def test_openai_is_asked_to_keep_nothing_and_to_cache_only_the_shared_part():
    messages = [{"role": "system", "content": "rubric"}, {"role": "user", "content": "essay"}]
    body = Dialect(no_store=True, cache_breakpoint=True).request("any", messages, 100)
    assert (body["store"], body["prompt_cache_options"]) == (False, {"mode": "explicit"})
    assert body["messages"][0]["content"][0]["prompt_cache_breakpoint"] == {"mode": "explicit"}
    assert body["messages"][1] == messages[1]


def test_cost_counts_cached_tokens_at_their_own_price_and_is_unknown_without_prices():
    usage = Usage(1_000_000, 400_000, 100_000)
    assert Connection(input_price=2, cached_price=0.5, output_price=10).cost(usage) == pytest.approx(2.4)
    assert Connection(input_price=2, output_price=10).cost(usage) == pytest.approx(3)
    assert Connection().cost(usage) is None
