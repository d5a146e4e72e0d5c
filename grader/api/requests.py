"""What every API request goes through: its token, its project, and the reading of its body."""

import re
from typing import Annotated, Any, cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from ninja import Header
from ninja.errors import HttpError
from ninja.parser import Parser
from ninja.security import HttpBearer
from pydantic import BaseModel, ConfigDict

from grader.accounts.models import ApiToken, User
from grader.projects.access import project_for
from grader.projects.models import Project, Role
from predictions.json_codec import decode_json, encode_json

MAX_BATCH = 1000
ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*+\\u0000")

RetryKey = Annotated[
    str,
    Header(
        alias="Idempotency-Key",
        max_length=200,
        description="Any string of yours. A request that is sent again with the same one takes effect once.",
    ),
]


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        # Here, because ninja reads the body next and reports any fault in it as bad JSON.
        if int(request.headers.get("Content-Length") or 0) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise HttpError(413, f"A request holds at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20} MB.")
        return ApiToken.holder(token)


class StrictParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        # PostgreSQL stores neither a NUL nor the NaN and unpaired surrogates that decode_json rejects.
        if b"\\u0000" in request.body and ESCAPED_NUL.search(request.body):
            raise ValueError("a NUL character")
        return decode_json(request.body)


class Body(BaseModel):
    """A misspelt field is an error, since ignoring it could drop a budget or a score."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


def caller(request: HttpRequest) -> User:
    return cast(User, request.auth)  # type: ignore[attr-defined]


def their_project(request: HttpRequest, project_id: int, least: Role = Role.VIEWER) -> Project:
    return project_for(caller(request), project_id, least)[0]


def json_response(data: Any) -> HttpResponse:
    """For answers so large that checking them against their schema would take most of the time."""
    return HttpResponse(encode_json(data), content_type="application/json")
