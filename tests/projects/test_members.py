import pytest

from grader.accounts.models import User
from grader.projects.access import role_in
from grader.projects.models import Role
from tests.support.factories import PASSWORD, make_project


def invitation(client, project, role):
    return client.post(f"/projects/{project.pk}/settings/invitations/", {"role": role.value}).context["link"]


@pytest.mark.parametrize("role", Role)
def test_an_invitation_creates_one_account_with_its_role(project, owner_client, client, role):
    link = invitation(owner_client, project, role)
    client.post(link, {"username": "new", "password1": PASSWORD, "password2": PASSWORD})
    joined = User.objects.get(username="new")
    assert (role_in(project, joined), joined.is_admin) == (role, False)
    assert client.get(link).status_code == 404


def test_an_invitation_never_lowers_a_role(project, owner, owner_client):
    owner_client.post(invitation(owner_client, project, Role.VIEWER))
    assert role_in(project, owner) == Role.OWNER


def test_a_withdrawn_invitation_no_longer_works(project, owner_client, client):
    link = invitation(owner_client, project, Role.VIEWER)
    owner_client.post(f"/projects/{project.pk}/settings/invitations/{project.invitations.get().pk}/")
    assert client.get(link).status_code == 404


def test_the_last_owner_cannot_leave(project, owner, reviewer, owner_client):
    members = f"/projects/{project.pk}/settings/members"
    assert "needs an owner" in owner_client.post(f"{members}/{owner.pk}/", {"remove": ""}, follow=True).text
    owner_client.post(f"{members}/{reviewer.pk}/", {"role": Role.OWNER.value})
    owner_client.post(f"{members}/{owner.pk}/", {"remove": ""})
    assert role_in(project, owner) is None


def test_administrators_own_command_line_projects_and_no_one_elses(project, admin, owner):
    unowned = make_project()
    assert [role_in(unowned, admin), role_in(unowned, owner), role_in(project, admin)] == [
        Role.OWNER,
        None,
        None,
    ]


def test_boundaries_are_sorted_and_must_lie_on_the_scale(project, owner_client):
    url = f"/projects/{project.pk}/settings/"
    assert "totals run from 2 to 8" in owner_client.post(url, {"boundaries": "Pass 50"}).text
    owner_client.post(url, {"boundaries": "High merit: 6,5\r\n\r\nPass 4"})
    project.refresh_from_db()
    assert project.boundaries == [{"name": "Pass", "total": 4}, {"name": "High merit", "total": 6.5}]
