from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from grader.accounts.links import first_account_path, password_reset_path
from grader.accounts.models import AccountLink, ApiToken, User
from tests.support.factories import PASSWORD

NEW_ACCOUNT = {"username": "Head", "password1": PASSWORD, "password2": PASSWORD}
NEW_PASSWORD = {"new_password1": "ink-and-quill-7", "new_password2": "ink-and-quill-7"}


def sign_in(client, username, password):
    return client.post("/sign-in/", {"username": username, "password": password})


def test_the_first_link_creates_one_administrator_and_ends_every_other_first_link(db, client):
    earlier, link = first_account_path(), first_account_path()
    assert client.post(link, NEW_ACCOUNT).url == "/"
    assert User.objects.get(username="head").is_admin
    assert client.get("/").status_code == 200
    assert [client.get(path).status_code for path in (link, earlier)] == [404, 404]
    assert first_account_path() is None


def test_a_weak_password_is_refused_without_spending_the_link(db, client):
    link = first_account_path()
    assert (
        "too common"
        in client.post(link, {**NEW_ACCOUNT, "password1": "password", "password2": "password"}).text
    )
    assert client.post(link, NEW_ACCOUNT).status_code == 302


def test_a_link_expires_after_a_week(db, client):
    link = first_account_path()
    AccountLink.objects.update(created_at=timezone.now() - timedelta(days=8))
    assert client.post(link, NEW_ACCOUNT).status_code == 404
    assert not User.objects.exists()


def test_user_names_ignore_letter_case(owner, admin, client, client_for):
    assert sign_in(client, "OWNER", PASSWORD).status_code == 302
    link = client_for(admin).post("/people/").context["link"]
    assert "is taken" in client.post(link, {**NEW_ACCOUNT, "username": "Owner"}).text


def test_guessing_is_throttled_under_any_spelling_until_a_reset(owner, admin, client):
    for attempt in range(8):
        sign_in(client, "owner" if attempt % 2 else "Owner", "wrong")
    assert sign_in(client, "owner", PASSWORD).status_code == 429
    assert sign_in(client, "admin", PASSWORD).status_code == 302
    client.post(password_reset_path(owner), NEW_PASSWORD)
    client.logout()
    assert sign_in(client, "owner", "ink-and-quill-7").status_code == 302


def test_a_reset_from_the_command_line_ends_older_sessions(owner, owner_client, client):
    printed = StringIO()
    call_command("reset_password", "owner", stdout=printed)
    assert client.post(printed.getvalue().strip(), NEW_PASSWORD).status_code == 302
    assert owner_client.get("/").url.startswith("/sign-in/")


def test_a_switched_off_account_loses_its_session_and_tokens(owner, owner_client, admin, client_for):
    secret = ApiToken.issue(user=owner, name="CI")
    client_for(admin).post(f"/people/{owner.pk}/", {"is_active": "no"})
    assert owner_client.get("/").status_code == 302
    assert ApiToken.holder(secret) is None


def test_administrators_cannot_demote_themselves(admin, client_for):
    assert client_for(admin).post(f"/people/{admin.pk}/", {"is_admin": "no"}).status_code == 404


def test_a_token_is_shown_once_and_can_be_revoked(owner, owner_client):
    secret = owner_client.post("/account/tokens/", {"name": "CI"}).context["secret"]
    assert ApiToken.holder(secret) == owner
    assert secret not in owner_client.get("/account/tokens/").text
    owner_client.post(f"/account/tokens/{owner.api_tokens.get().pk}/revoke/")
    assert ApiToken.holder(secret) is None


@pytest.mark.parametrize("username", ["a\0b", "x" * 5000])
def test_an_impossible_user_name_is_only_a_failed_sign_in(db, client, username):
    assert sign_in(client, username, "wrong").status_code == 200
