from axes.utils import reset as lift_lockout
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from grader.accounts import links
from grader.accounts.access import admin_view, signed_in
from grader.accounts.forms import ChangePasswordForm, NewAccountForm, NewPasswordForm, TokenForm
from grader.accounts.models import AccountLink, ApiToken, User


def sign_in_as(request: HttpRequest, user: User) -> None:
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")


def spent_link(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/spent_link.html", status=404)


@login_not_required
@transaction.atomic
def use_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = AccountLink.unlocked_by(secret).exclude(user__is_active=False).first()
    if link is None:
        return spent_link(request)
    posted = request.POST or None
    form = NewPasswordForm(link.user, posted) if link.user else NewAccountForm(posted)
    if not form.is_valid():
        return render(request, "accounts/link.html", {"form": form, "link": link})
    if not link.spend():
        return spent_link(request)
    user = form.save(commit=False)
    user.is_admin |= link.makes_admin
    user.save()
    # Each start before the first account printed a link of its own.
    AccountLink.objects.filter(makes_admin=True).delete()
    lift_lockout(username=user.username)
    sign_in_as(request, user)
    return redirect("projects:home")


def profile(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = ChangePasswordForm(user, request.POST or None)
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("accounts:profile")
    form.fields["old_password"].widget.attrs.pop("autofocus")
    return render(request, "accounts/profile.html", {"form": form})


def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        form, secret = TokenForm(), ApiToken.issue(user=user, name=form.cleaned_data["name"])
    context = {"form": form, "secret": secret, "tokens": user.api_tokens.order_by("pk")}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(signed_in(request).api_tokens, pk=token_id).delete()
    messages.success(request, "The token no longer works.")
    return redirect("accounts:tokens")


@admin_view
def people(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _people_page(request, links.new_account_path(), "creates an account")
    return _people_page(request)


@admin_view
@require_POST
def change_person(request: HttpRequest, user_id: int) -> HttpResponse:
    # Leaving oneself out means that a site always keeps an administrator.
    person = get_object_or_404(User.objects.exclude(pk=signed_in(request).pk), pk=user_id)
    if "reset" in request.POST:
        return _people_page(request, links.password_reset_path(person), f"sets a new password for {person}")
    for switch in ("is_admin", "is_active"):
        if switch in request.POST:
            User.objects.filter(pk=person.pk).update(**{switch: request.POST[switch] == "yes"})
    return redirect("accounts:people")


def _people_page(request: HttpRequest, path: str = "", purpose: str = "") -> HttpResponse:
    link = links.shareable(request, path) if path else ""
    context = {"people": User.objects.order_by("username"), "link": link, "purpose": purpose}
    return render(request, "accounts/people.html", context)
