"""What every request passes through."""

import sys
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from grader.disk import FULL_DISK, is_disk_full


class SignInMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]) -> Any:
        if "HX-Request" in request.headers:
            # A redirect would put the sign-in page inside the fragment being replaced.
            return HttpResponse(status=401, headers={"HX-Refresh": "true"})
        return super().handle_no_permission(request, view_func)


class RefusalMiddleware(MiddlewareMixin):
    """Gives a plain answer where any view would otherwise crash."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # PostgreSQL cannot compare text with a NUL in it.
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            return _refusal(request, "The address holds a character that is not allowed.", 400)
        return None

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return _refusal(request, FULL_DISK, 507) if is_disk_full(exception) else None


def _refusal(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": reason}, status=status)
    return HttpResponse(render_to_string("error.html", {"reason": reason}), status=status)


def server_error(request: HttpRequest) -> HttpResponse:
    """Middleware, too, can meet a full disk: in reading an upload, or in saving a session."""
    if is_disk_full(sys.exception()):
        return _refusal(request, FULL_DISK, 507)
    return defaults.server_error(request)
