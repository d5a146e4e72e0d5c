import pytest
from django.urls import reverse

from grader.judges.models import Connection
from grader.projects.models import Audit
from grader.runs.guidance_history import changes
from grader.runs.models import PromptVersion
from grader.runs.rollouts import shaped_prompt
from grader.runs.versions import adopt_guidance, current_guidance
from tests.judges.marked_project import add_marked_class
from tests.judges.tuning import prejudiced
from tests.support import model_calls as calls
from tests.support.factories import make_project, make_user
from tests.support.runs import add_essays, connect, run_to_the_end, shown
from tests.support.work import drain

MENDED = "Do not penalise the word colour."


@pytest.fixture
def learned(project, server):
    server.script = prejudiced
    connect(project, server)
    items = add_marked_class(project)
    project.audits.create(purpose=Audit.Purpose.TRUST).items.set(items[:3])
    run_to_the_end(project)
    return items


def url(project, name="guidance"):
    return reverse(f"runs:{name}", args=[project.pk])


def test_a_run_adopts_the_mended_prompt_and_the_page_shows_every_version(
    learned, project, server, viewer, client_for
):
    assert current_guidance(project) == MENDED
    briefs = "".join(call.prompt for call in server.calls if call.is_reflection)
    assert {item.pk for item in learned if item.work["text"] in briefs} <= shaped_prompt(project)
    assert not shaped_prompt(project) & {item.pk for item in learned[:3]}
    page = client_for(viewer).get(url(project)).text
    for words in (MENDED, "Reward brevity.", "Dropped: no better", "Checked on", "(the rubric alone: "):
        assert words in page
    assert "<form" not in page.split("<main")[1]


def test_a_veto_takes_effect_at_the_next_run_and_is_not_undone_by_it(learned, project, server, owner_client):
    before = shown(project)["e45"].score
    assert "made before this change" in owner_client.post(url(project), {"veto": ""}, follow=True).text
    server.reset()
    run_to_the_end(project)
    assert current_guidance(project) == ""
    assert not any(call.guidance or call.is_reflection for call in server.calls)
    assert shown(project)["e45"].score < before
    owner_client.post(url(project), {"learn": ""})
    drain()
    assert current_guidance(project) == MENDED


def test_an_edit_stays_text_is_shown_as_unchecked_and_reaches_the_judge(project, server, owner_client):
    connect(project, server)
    add_essays(project, 2)
    page = owner_client.post(url(project), {"guidance": " Be <b>kind</b>.\r\nAlways. "}, follow=True).text
    assert "Be &lt;b&gt;kind" in page and "Not yet checked here" in page
    run_to_the_end(project)
    assert {call.guidance for call in server.calls} == {"Be <b>kind</b>.\nAlways."}


@pytest.mark.parametrize(
    "posted", [{"guidance": "x" * 10_001}, {"guidance": "a\0"}, {"restore": "x"}, {"reuse": "9" * 30}]
)
def test_a_bad_change_is_refused_and_stores_nothing(project, owner_client, posted):
    assert 'role="alert"' in owner_client.post(url(project), posted).text
    assert not project.prompt_versions.exists()


def test_guidance_is_reused_only_from_the_persons_own_projects(project, owner, owner_client):
    mine, theirs = make_project(owner), make_project(make_user("stranger"))
    secret = adopt_guidance(theirs, "Secret.", PromptVersion.Origin.EDITED)
    adopt_guidance(mine, "Value evidence.", PromptVersion.Origin.EDITED)
    owner_client.post(url(project), {"reuse": theirs.pk})
    owner_client.post(url(project), {"restore": secret.pk})
    assert current_guidance(project) == ""
    page = owner_client.post(url(project), {"reuse": mine.pk}, follow=True).text
    assert "Value evidence." in page and "Not yet checked here" in page
    assert "Value evidence." in owner_client.get(url(make_project(owner, follows=mine))).text


def test_a_diff_marks_the_changed_words():
    assert changes("Be very strict about commas.", "Be strict about full stops.") == [
        ("same", "Be "),
        ("removed", "very "),
        ("same", "strict about "),
        ("removed", "commas."),
        ("added", "full stops."),
    ]


def test_two_models_are_compared_on_the_marks_without_changing_a_score(project, server, owner_client):
    server.script = lambda call: (
        calls.judgement(call, len(call.text) % 2) if call.body["model"] == "poor" else None
    )
    good = connect(project, server, input_price=2, output_price=10)
    poor = Connection.objects.create(name="Cheap", base_url=server.url, model="poor")
    add_essays(project, 30, marked=20)
    owner_client.post(url(project, "trial"), {"judge": [good.pk, poor.pk]})
    drain()
    assert (len(server.calls), shown(project)) == (40, {})
    response = owner_client.get(url(project, "trial"))
    first, second = sorted(response.context["compared"].results, key=lambda result: result.name, reverse=True)
    assert first.raw_miss < 0.6 < 2 < second.raw_miss
    assert (first.cost, second.cost) == (pytest.approx(first.run.cost * 50, rel=1e-3), None)
    assert "Loopback comes closest to your marks" in response.text

    Connection.objects.filter(pk=poor.pk).update(reasoning_effort="low")
    owner_client.post(url(project, "trial"), {"judge": poor.pk})
    drain()
    results = owner_client.get(url(project, "trial")).context["compared"].results
    assert sorted(result.name for result in results) == ["Cheap", "Cheap (earlier settings)", "Loopback"]


def test_a_trial_sends_nothing_to_a_server_that_the_owner_has_not_agreed_to(project, server, owner_client):
    remote = Connection.objects.create(name="Relayed", base_url=server.url, model="large:cloud")
    add_essays(project, 6, marked=6)
    assert (
        "Nobody has agreed"
        in owner_client.post(url(project, "trial"), {"judge": remote.pk}, follow=True).text
    )
    drain()
    assert server.calls == []
    consent = reverse("judges:consent", args=[project.pk, remote.pk])
    owner_client.post(f"{consent}?trial", {"destination": remote.destination})
    owner_client.post(url(project, "trial"), {"judge": remote.pk})
    drain()
    assert len(server.calls) == 6
