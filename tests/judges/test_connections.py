import pytest
from django.urls import reverse

from grader.judges.addresses import ConnectionProblem
from grader.judges.choice import choice_for, choose, connection_for_command_line
from grader.judges.interface import Action, JudgeError
from grader.judges.models import Connection, Source
from grader.runs.judging import judging_for
from tests.support import model_calls as calls
from tests.support.factories import ESSAY_RUBRIC, make_item
from tests.support.model_server import MODEL, QUIRKS

KEY = "sk-test-77c1d0b2"
ALL_EFFORTS = ["none", "minimal", "low", "medium", "high"]
# Never called: making a judge opens no socket.
ELSEWHERE = "https://models.invalid/v1"


@pytest.fixture
def admin_client(client_for, admin):
    return client_for(admin)


@pytest.fixture
def remote(db):
    return Connection.objects.create(name="Hosted", base_url=ELSEWHERE, model="large")


def edit(client, connection, **changes):
    fields = {"model": MODEL, "base_url": connection.base_url, "concurrency": 8, "deadline_seconds": 300}
    response = client.post(reverse("judges:connection", args=[connection.pk]), {**fields, **changes})
    connection.refresh_from_db()
    return response


def run_test(client, connection):
    response = client.post(reverse("judges:test_connection", args=[connection.pk]))
    connection.refresh_from_db()
    return response.text


@pytest.mark.parametrize(
    ("quirks", "token_limit", "schema", "temperature", "efforts"),
    [
        ("plain", "max_tokens", True, True, ALL_EFFORTS),
        ("openai", "max_completion_tokens", True, False, ALL_EFFORTS),
        ("openai-always-reasoning", "max_completion_tokens", True, False, ["low", "high"]),
        ("ollama", "max_tokens", True, True, ALL_EFFORTS),
        ("anthropic", "max_tokens", False, True, []),
        ("deaf", "", False, False, ALL_EFFORTS),
        ("bare", "max_tokens", False, True, []),
    ],
)
def test_the_test_learns_what_a_model_honours_so_that_no_later_call_is_refused(
    admin_client, project, server, connection, quirks, token_limit, schema, temperature, efforts
):
    server.quirks = QUIRKS[quirks]
    assert "Passed" in run_test(admin_client, connection)
    found = [connection.findings[name] for name in ("token_limit", "schema", "temperature", "efforts")]
    assert found == [token_limit, schema, temperature, efforts]
    server.reset()
    choose(project, connection)
    assert judging_for(project).judge.score(ESSAY_RUBRIC, "", {"text": "Essay."}, 0).judgement
    [call] = server.calls
    assert ("temperature" in call.body, "response_format" in call.body) == (temperature, schema)


def test_temperature_is_learned_again_when_reasoning_is_switched_off(admin_client, server, connection):
    server.quirks = QUIRKS["openai"]
    run_test(admin_client, connection)
    edit(admin_client, connection, reasoning_effort="none")
    assert connection.tested_at is None
    run_test(admin_client, connection)
    assert connection.findings["temperature"]


def test_a_failed_test_gives_the_servers_words_as_text_and_never_the_key(admin_client, server, connection):
    edit(admin_client, connection, key=KEY)
    server.script = lambda call: calls.error(400, f"<b>No</b> luck with {KEY}")
    assert "&lt;b&gt;No&lt;/b&gt; luck with [key]" in run_test(admin_client, connection)
    assert connection.tested_at is None


def test_a_key_is_stored_encrypted_and_never_shown(admin_client, server):
    server.key = KEY
    typed = {"base_url": f" {server.url}/chat/completions/ ", "key": f" {KEY}\n"}
    page = admin_client.post(reverse("judges:add_connection"), typed, follow=True)
    connection = Connection.objects.get()
    assert connection.base_url == server.url
    assert KEY not in str(Connection.objects.values().get()) + page.text
    assert KEY not in edit(admin_client, connection, key=KEY, concurrency=0).text
    assert "127.0.0.1" in admin_client.get(reverse("judges:connections")).text
    assert "another-model" in admin_client.post(reverse("judges:list_models", args=[connection.pk])).text
    admin_client.post(reverse("judges:copy_connection", args=[connection.pk]))
    copy = Connection.objects.latest("pk")
    edit(admin_client, copy, model="another-model")
    assert "Passed" in run_test(admin_client, copy)


def test_a_key_does_not_follow_a_change_of_address(admin_client, project, server, connection):
    edit(admin_client, connection, key=KEY)
    assert "Enter it again" in edit(admin_client, connection, base_url=f"{server.url}/other").text
    assert connection.base_url == server.url
    Connection.objects.update(base_url=f"{server.url}/other")
    choose(project, connection)
    with pytest.raises(JudgeError, match="enter the API key again"):
        judging_for(project)


@pytest.mark.parametrize(
    "address",
    [
        "",
        "localhost:1/v1",
        "file:///x",
        "http://u:p@h.invalid",
        "http://h.invalid?key=1",
        "http://[",
        "http://a b",
        "http://h.invalid:x",
    ],
)
def test_a_bad_address_is_refused_before_anything_is_stored(db, address):
    with pytest.raises(ConnectionProblem):
        connection_for_command_line(address, MODEL)
    assert not Connection.objects.exists()


def test_the_command_line_reuses_its_connection_and_takes_only_its_own_variable(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    assert connection_for_command_line(server.url, MODEL).sealed_key == ""
    monkeypatch.setenv("GRADER_API_KEY", KEY)
    choose(project, connection_for_command_line(f"{server.url}/", MODEL, 64), consent=True)
    judging_for(project).judge.score(ESSAY_RUBRIC, "", {"text": "Essay."}, 0)
    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert Connection.objects.get().concurrency == 64
    assert judging_for(project).judge is judging_for(project).judge


def test_an_owner_cannot_spend_a_command_line_key(owner_client, project, server):
    theirs = connection_for_command_line(server.url, MODEL)
    owner_client.post(reverse("judges:choose", args=[project.pk]), {"judge": theirs.pk})
    assert choice_for(project).connection is None


def test_the_default_is_the_files_own_scores_or_else_the_built_in_judge(owner_client, project, remote):
    make_item(project, "a")
    assert choice_for(project).source == Source.BUILT_IN
    page = owner_client.get(reverse("judges:choose", args=[project.pk])).text
    assert "It is weak" in page and "Reasons, quotes and feedback need a connected model" in page
    make_item(project, "b", recorded={"Ideas": [3]})
    assert (choice_for(project).source, judging_for(project)) == (Source.RECORDED, None)


def test_work_leaves_only_after_its_owner_has_seen_what_goes_where(owner_client, project, remote):
    item = make_item(project, "a")
    item.set_work({"text": "I am Ada <b>Byron</b>."}, {"text": "I am [name] <b>too</b>."})
    item.save()
    page = owner_client.post(reverse("judges:choose", args=[project.pk]), {"judge": remote.pk}, follow=True)
    assert ELSEWHERE in page.text and "I am [name] &lt;b&gt;too" in page.text and "Ada" not in page.text
    assert choice_for(project).source == Source.BUILT_IN
    consent = reverse("judges:consent", args=[project.pk, remote.pk])
    owner_client.post(consent, {"destination": "what the page said before an edit"})
    assert choice_for(project).source == Source.BUILT_IN
    owner_client.post(consent, {"destination": remote.destination})
    assert judging_for(project).judge.model == "large"


@pytest.mark.parametrize("change", [{"base_url": "https://other.invalid/v1"}, {"model": "other"}])
def test_consent_lapses_when_the_connection_leads_elsewhere(project, remote, change):
    choose(project, remote, consent=True)
    Connection.objects.update(**change)
    with pytest.raises(JudgeError, match="Nobody has agreed") as caught:
        judging_for(project)
    assert caught.value.action == Action.PAUSE


def test_a_connection_in_use_is_not_deleted(admin_client, project, connection):
    delete = reverse("judges:delete_connection", args=[connection.pk])
    choose(project, connection)
    assert "still uses" in admin_client.post(delete, follow=True).text
    choose(project, Source.NONE)
    admin_client.post(delete)
    assert not Connection.objects.exists()


@pytest.mark.parametrize("answer", [calls.HANG, calls.DRIP, calls.Answer("OK", delay=0.4)])
def test_the_whole_test_has_one_deadline(admin_client, server, connection, monkeypatch, answer):
    monkeypatch.setattr(Connection, "TEST_SECONDS", 1)
    server.script = lambda call: answer

    assert "did not finish within 1 seconds" in run_test(admin_client, connection)
    assert connection.tested_at is None
    assert len(server.calls) <= 3
