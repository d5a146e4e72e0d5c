"""The API's description of itself."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from grader.api.app import api, refuse
from grader.api.requests import Token


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")


@login_not_required
@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    if not (request.user.is_authenticated or Token()(request)):
        return refuse(request, "Unauthorized", 401)
    return JsonResponse(api.get_openapi_schema(path_prefix="/api/"))


@login_not_required
@csrf_exempt
def unknown(request: HttpRequest, rest: str) -> HttpResponse:
    """Programs get JSON here, not a page."""
    return refuse(request, "Not Found", 404)
