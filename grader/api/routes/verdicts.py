"""Random audits, and the verdict of a comparison that rests on one."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import BaseModel, ConfigDict, Field

from grader.api.paging import Page, Paging
from grader.api.requests import Body, their_project
from grader.exports.frozen import model_warning
from grader.projects.models import Audit, Project, Role
from grader.reports import audits
from grader.reports.comparison.gate import outcome_of
from grader.reports.verdicts import verdict_of
from grader.review.audits import awaiting

router = Router(tags=["audits and verdicts"])

DRAWS = {
    Audit.Purpose.VERDICT: (audits.verdict_audits, audits.draw_verdict_audit),
    Audit.Purpose.TRUST: (audits.trust_audits, audits.draw_trust_audit),
}


class NewAudit(Body):
    size: int = Field(ge=1, le=audits.MOST_AUDITED)
    purpose: Audit.Purpose = Audit.Purpose.VERDICT
    extends: int | None = Field(None, description="The id of the finished audit that this one follows.")


class DrawnAudit(BaseModel):
    id: int
    purpose: Audit.Purpose
    size: int
    awaiting: list[str] = Field(description="The ids of the items still to be marked with `audit: true`.")
    created_at: datetime


class Margin(Body):
    margin: float = Field(0, ge=0, description="How much worse than A, in rubric points, B may be and pass.")


class Verdict(BaseModel):
    """With the further figures that `grader compare` writes. Positive means that A is better."""

    model_config = ConfigDict(extra="allow")

    verdict: Literal["a", "b", "undecided"] | None = Field(description="Null until an audit is finished.")
    estimate: float | None
    low: float | None
    high: float | None
    audit_size: int
    failed: int
    outcome: Literal["pass", "regression", "undecided"] = Field(description="With A as the baseline.")
    warning: str | None = Field(description="Set when a frozen grader's model is not the one in use.")


@router.get("/projects/{int:project_id}/audits", response=Page[DrawnAudit])
def list_audits(request: HttpRequest, project_id: int, paging: Query[Paging]) -> Any:
    project = their_project(request, project_id)
    return paging.page(project.audits.all(), lambda page: [_described(project, audit) for audit in page])


@router.post("/projects/{int:project_id}/audits", response={201: DrawnAudit})
def draw_audit(request: HttpRequest, project_id: int, body: NewAudit) -> Any:
    """Sent again, it gives the audit that it drew before. Only `extends` draws a further one."""
    for_verdict = body.purpose == Audit.Purpose.VERDICT
    project = their_project(request, project_id, Role.OWNER if for_verdict else Role.REVIEWER)
    drawn_so_far, draw = DRAWS[body.purpose]
    earlier = drawn_so_far(project)
    if earlier and for_verdict and audits.is_outgrown(earlier[0], audits.draw_order(project)):
        earlier = []
    follows = [None, *(audit.pk for audit in earlier)]
    if body.extends not in follows:
        raise audits.AuditError(f"There is no audit {body.extends} to extend.")
    audit = dict(zip(follows, earlier, strict=False)).get(body.extends) or draw(project, body.size)
    return Status(201, _described(project, audit))


@router.get("/projects/{int:project_id}/verdict", response=Verdict)
def get_verdict(request: HttpRequest, project_id: int, gate: Query[Margin]) -> Any:
    project = their_project(request, project_id)
    if not project.rubric.task_kind.mirrored:
        raise audits.AuditError("Only a comparison of two systems has a verdict.")
    report = verdict_of(project)
    return report | {
        "outcome": outcome_of(report, gate.margin).name.lower(),
        "warning": model_warning(project),
    }


def _described(project: Project, audit: Audit) -> DrawnAudit:
    return DrawnAudit(
        id=audit.pk,
        purpose=Audit.Purpose(audit.purpose),
        size=audit.items.count(),
        awaiting=list(awaiting(project, audit).order_by("pk").values_list("key", flat=True)),
        created_at=audit.created_at,
    )
