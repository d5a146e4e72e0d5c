"""Inviting people, and changing their roles."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from grader.accounts.access import signed_in
from grader.accounts.forms import NewAccountForm
from grader.accounts.links import shareable
from grader.accounts.views import sign_in_as, spent_link
from grader.projects.access import project_view, role_in
from grader.projects.forms import RoleForm
from grader.projects.members import LastOwner, accept_invitation, change_role
from grader.projects.models import Invitation, Project, Role
from grader.projects.views.settings import settings_page


@project_view(Role.OWNER)
@require_POST
def invite(request: HttpRequest, project: Project) -> HttpResponse:
    secret = Invitation.issue(project=project, role=_posted_role(request))
    return settings_page(request, project, link=shareable(request, reverse("projects:join", args=[secret])))


@project_view(Role.OWNER)
@require_POST
def withdraw_invitation(request: HttpRequest, project: Project, invitation_id: int) -> HttpResponse:
    get_object_or_404(project.invitations, pk=invitation_id).delete()
    return redirect("projects:settings", project.pk)


@project_view(Role.OWNER)
@require_POST
def change_member(request: HttpRequest, project: Project, user_id: int) -> HttpResponse:
    membership = get_object_or_404(project.memberships, user=user_id)
    try:
        change_role(membership, None if "remove" in request.POST else _posted_role(request))
    except LastOwner as error:
        messages.error(request, str(error))
    if role_in(project, signed_in(request)) != Role.OWNER:
        return redirect("projects:home")
    return redirect("projects:settings", project.pk)


@login_not_required
@transaction.atomic
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = Invitation.unlocked_by(secret).first()
    if invitation is None:
        return spent_link(request)
    form = None if request.user.is_authenticated else NewAccountForm(request.POST or None)
    if request.method != "POST" or (form and not form.is_valid()):
        return render(request, "projects/join.html", {"invitation": invitation, "form": form})
    user = form.save() if form else signed_in(request)
    if not accept_invitation(invitation, user):
        refusal = spent_link(request)
        transaction.set_rollback(True)
        return refusal
    sign_in_as(request, user)
    return redirect("runs:overview", invitation.project_id)


def _posted_role(request: HttpRequest) -> Role:
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    return form.cleaned_data["role"]
