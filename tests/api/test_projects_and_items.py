import pytest

from grader.accounts.models import ApiToken
from grader.judges.models import Connection
from tests.api.clients import Api
from tests.support.factories import ESSAY_RUBRIC, make_user
from tests.support.runs import add_essays

NEW = {"rubric": ESSAY_RUBRIC.to_dict()}


def test_a_revoked_token_and_a_browser_session_are_both_refused(api, owner_client):
    ApiToken.objects.all().delete()

    api("GET /projects", status=401)
    assert owner_client.get("/api/projects").status_code == 401


def test_a_retried_request_makes_one_project_and_only_for_its_own_sender(api):
    retry = {"headers": {"Idempotency-Key": "monday"}}

    first, again = api("POST /projects", NEW, **retry), api("POST /projects", NEW, **retry)
    others = [api("POST /projects", NEW), Api(make_user("other"))("POST /projects", NEW, **retry)]

    assert first == again
    assert len({project["id"] for project in [first, *others]}) == 3
    assert len(api("GET /projects")["items"]) == 2


def test_items_are_stored_once_and_all_or_none(api, project):
    items = f"/projects/{project.pk}/items"
    rows = [{"id": "a/1", "text": "Yes.", "Ideas": 3, "Style": 2, "tag": "x"}, {"id": "b", "text": "No."}]

    refusal = api(f"POST {items}", {"items": [*rows, {"id": "c", "text": "Hm.", "Ideas": 9}]}, status=422)
    first, again = api(f"POST {items}", {"items": rows}), api(f"POST {items}", {"items": rows})

    assert "Item 3" in refusal["detail"]
    assert (first["added"], first["marks"], again["added"], again["marks"]) == (2, 1, 0, 0)
    (item,) = api(f"GET {items}?id=a/1")["items"]
    assert (item["work"], item["grade"], item["extra"]) == ({"text": "Yes."}, 5, {"tag": "x"})


def test_pages_cover_every_item_once_while_some_are_deleted(api, project):
    add_essays(project, 5)
    items = f"/projects/{project.pk}/items"

    first = api(f"GET {items}?limit=3")
    api(f"DELETE {items}?id=e0")
    last = api(f"GET {items}?limit=3&after={first['next']}")

    assert [item["id"] for item in first["items"] + last["items"]] == ["e0", "e1", "e2", "e3", "e4"]
    assert (last["next"], project.items.count()) == (None, 4)


def test_work_goes_to_a_remote_model_only_with_consent(api, project):
    remote = Connection.objects.create(name="Hosted", base_url="https://models.example/v1", model="m")
    choice = {"source": "connection", "connection": remote.pk}

    refusal = api(f"PUT /projects/{project.pk}/judge", choice, status=409)
    chosen = api(f"PUT /projects/{project.pk}/judge", {**choice, "consent": True})

    assert "https://models.example/v1" in refusal["detail"]
    assert (chosen["connection"], chosen["offered"][0]["needs_consent"]) == (remote.pk, False)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ('{"items": [{"id": "a", "text": "a\\u0000b"}]}', 400),
        ('{"items": [{"id": "a", "text": "\\ud800"}]}', 400),
        ('{"items": [{"id": "a", "text": "b", "x": NaN}]}', 400),
        ('{"items": [{"id": "a", "text": "b", "x": ' + "[" * 900 + "]" * 900 + "}]}", 422),
        ('{"items": [' + "{}," * 1000 + "{}]}", 422),
        ('{"itmes": []}', 422),
        ("[1]", 422),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_bad_body_is_refused_and_stores_nothing(api, project, body, status):
    api(f"POST /projects/{project.pk}/items", body, status=status)

    assert not project.items.exists()


def test_a_body_past_the_limit_says_so(api, project, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100

    api(f"POST /projects/{project.pk}/items", {"items": [{"text": "x" * 100}]}, status=413)
