"""Who is asking, and whether they administer the site."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase

from grader.accounts.models import User

View = Callable[..., HttpResponseBase]


def signed_in(request: HttpRequest) -> User:
    """The person behind a request that the sign-in middleware has let through."""
    return cast(User, request.user)


def admin_view(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not signed_in(request).is_admin:
            raise PermissionDenied("Only an administrator can do this.")
        return view(request, **arguments)

    return checked
