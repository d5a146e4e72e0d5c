"""One-time links, which stand in for a mail server."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from grader.accounts.models import AccountLink, User


def first_account_path() -> str | None:
    """A new link that creates the first administrator, or None once there is an account."""
    if User.objects.exists():
        return None
    return _path(AccountLink.issue(makes_admin=True))


def new_account_path() -> str:
    return _path(AccountLink.issue())


def password_reset_path(user: User) -> str:
    user.links.all().delete()
    return _path(AccountLink.issue(user=user))


def shareable(request: HttpRequest, path: str) -> str:
    return settings.GRADER_URL + path if settings.GRADER_URL else request.build_absolute_uri(path)


def _path(secret: str) -> str:
    return reverse("accounts:link", args=[secret])
