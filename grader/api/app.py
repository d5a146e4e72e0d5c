"""The REST API: its routes, and the status that each kind of refusal gets."""

from functools import partial

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI

from grader.api.requests import StrictParser, Token
from grader.api.routes import graders, items, marks, projects, results, runs, verdicts
from grader.exports.errors import ExportError
from grader.intake.errors import IntakeError
from grader.judges.interface import JudgeError
from grader.projects.marks import MarkError
from grader.reports.audits import AuditError
from grader.runs.control import RunError

STATUSES: dict[type[Exception], int] = {
    PermissionDenied: 403,
    RunError: 409,
    AuditError: 409,
    JudgeError: 409,
    ExportError: 409,
    IntakeError: 422,
    MarkError: 422,
}

api = NinjaAPI(
    title="Grader API",
    version="1",
    description="Send an API token as `Authorization: Bearer TOKEN`. It can do what its holder can.",
    auth=Token(),
    parser=StrictParser(),
    urls_namespace="api",
    openapi_url=None,
)
for routes in (projects, items, marks, runs, results, verdicts, graders):
    api.add_router("", routes.router)


def refuse(request: HttpRequest, reason: object, status: int) -> HttpResponse:
    return api.create_response(request, {"detail": str(reason)}, status=status)


for kind, status in STATUSES.items():
    api.add_exception_handler(kind, partial(refuse, status=status))
