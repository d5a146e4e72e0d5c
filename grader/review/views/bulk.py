"""Approving the confident items together, and taking that back."""

import uuid

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from grader.accounts.access import signed_in
from grader.accounts.models import User
from grader.formatting import counted
from grader.jobs.apart import MANY_ITEMS
from grader.jobs.queueing import enqueue, worker_alive
from grader.projects.access import project_view
from grader.projects.marks import undo_marks
from grader.projects.models import Project, Role
from grader.queries import row_ids
from grader.review import bulk
from grader.review.queue import Backlog
from grader.runs.results import current_fit

LISTED = 150


@project_view(Role.REVIEWER)
def confident(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        return _approve(request, project)
    user = signed_in(request)
    jobs = project.jobs.filter(name__in=[bulk.APPROVE_JOB, bulk.UNDO_JOB], key=_job_key(project, user))
    job = jobs.order_by(F("finished_at").desc(nulls_first=True)).first()
    if job and not job.is_finished:
        return render(request, "review/approving.html", {"job": job, "worker_alive": worker_alive()})
    if request.htmx:  # type: ignore[attr-defined]
        return HttpResponseClientRefresh()
    fit = current_fit(project)
    ids = list(bulk.confident(Backlog(project, user, fit)).values_list("item", flat=True)[: LISTED + 1])
    approvals = bulk.approvals(project, fit, ids[:LISTED])
    last = project.marks.filter(author=user, token__startswith=bulk.TOKEN_PREFIX, undone_at=None).last()
    context = {
        "approvals": [(approval, project.rubric.total(approval.scores)) for approval in approvals],
        "more": len(ids) > LISTED,
        "obstacle": bulk.obstacle(project, fit),
        "last": last,
        "failure": job.error if job else "",
    }
    return render(request, "review/confident.html", context)


@require_POST
@project_view(Role.REVIEWER)
def undo(request: HttpRequest, project: Project) -> HttpResponse:
    user, name = signed_in(request), request.POST.get("token", "").removeprefix(bulk.TOKEN_PREFIX)
    token = bulk.TOKEN_PREFIX + (name if name.isalnum() else "")
    marks = bulk.approved_with(project, user, token)
    if marks.count() >= MANY_ITEMS:
        arguments = {"project_id": project.pk, "user_id": user.pk, "token": token}
        enqueue(bulk.UNDO_JOB, arguments, project_id=project.pk, key=_job_key(project, user))
    else:
        messages.success(request, f"Took back {counted(undo_marks(project, marks), 'approval')}.")
    return redirect("review:confident", project.pk)


def _approve(request: HttpRequest, project: Project) -> HttpResponse:
    user, token = signed_in(request), bulk.TOKEN_PREFIX + uuid.uuid4().hex
    seals = _by_item(request.POST.getlist("seal")[:LISTED])
    if "everything" in request.POST:
        unticked = [pk for pk in _by_item(request.POST.getlist("listed")) if pk not in seals]
        arguments = {"project_id": project.pk, "user_id": user.pk, "token": token, "spared": unticked}
        enqueue(bulk.APPROVE_JOB, arguments, project_id=project.pk, key=_job_key(project, user))
        return redirect("review:confident", project.pk)
    count = bulk.approve(project, user, seals, token)
    messages.success(request, f"Approved {count} item{pluralize(count)}.")
    if passed := len(seals) - count:
        messages.warning(request, f"Left {passed} alone, which changed after this list was made.")
    return redirect("review:confident", project.pk)


def _job_key(project: Project, user: User) -> str:
    return f"{project.pk} {user.pk}"


def _by_item(seals: list[str]) -> dict[int, str]:
    return {pk: seal for seal in seals for pk in row_ids(seal.partition(":")[0])}
