"""Joining and leaving a project."""

from django.db import transaction

from grader.accounts.models import User
from grader.projects.models import Invitation, Membership, Role


class LastOwner(Exception):
    pass


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> bool:
    """False when the link was spent in the meantime. An invitation never lowers a role."""
    if not invitation.spend():
        return False
    membership, _ = invitation.project.memberships.get_or_create(
        user=user, defaults={"role": invitation.role}
    )
    if membership.role < invitation.role:
        change_role(membership, Role(invitation.role))
    return True


@transaction.atomic
def change_role(membership: Membership, role: Role | None) -> None:
    """No role removes the member; their marks stay."""
    project = membership.project
    project.lock()
    other_owners = project.memberships.filter(role=Role.OWNER).exclude(pk=membership.pk)
    if role != Role.OWNER and project.created_by_id and not other_owners.exists():
        raise LastOwner("A project needs an owner. Make someone else one first.")
    if role is None:
        membership.delete()
    else:
        project.memberships.filter(pk=membership.pk).update(role=role)
