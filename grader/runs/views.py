"""A project's home page, and the buttons that control its runs."""

from collections.abc import Callable
from functools import wraps

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from grader.accounts.access import View, signed_in
from grader.jobs.queueing import worker_alive
from grader.projects.access import project_view
from grader.projects.models import Project, Role
from grader.runs import control
from grader.runs.forms import BudgetForm, StartForm
from grader.runs.models import Run, Standing
from grader.runs.overview import Overview
from grader.runs.refits import refit_job


@project_view(Role.VIEWER)
@require_GET
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    state = Overview(project)
    context = {"state": state, "updating": "updating" in request.GET and _is_updating(state)}
    return render(request, "runs/overview.html", context)


@project_view(Role.VIEWER)
@require_GET
def live(request: HttpRequest, project: Project) -> HttpResponse:
    """What changes while work goes on. Once it stops, the whole page is loaded again."""
    state = Overview(project)
    if state.run and state.run.state == Run.State.RUNNING:
        return render(request, "runs/live.html", {"state": state})
    if "updating" in request.GET and _is_updating(state):
        return HttpResponse(status=204)
    return HttpResponseClientRedirect(reverse("runs:overview", args=[project.pk]))


def action(change: Callable[..., None]) -> View:
    """An owner's button: it makes its change, or says why not, and leads back to the overview."""

    @project_view(Role.OWNER)
    @require_POST
    @wraps(change)
    def view(request: HttpRequest, project: Project, run_id: int | None = None) -> HttpResponse:
        subject = project if run_id is None else get_object_or_404(project.runs, pk=run_id, is_trial=False)
        try:
            change(request, subject)
        except control.RunError as error:
            messages.error(request, str(error))
        return redirect(reverse("runs:overview", args=[project.pk]) + "?updating")

    return view


@action
def start(request: HttpRequest, project: Project) -> None:
    options = _cleaned(StartForm(request.POST))
    guidance = options.pop("guidance")
    standing = Standing.objects.filter(project=project).first() or Standing()
    control.start_run(
        project,
        signed_in(request),
        evolve=guidance == "learn",
        relearn=guidance == "relearn",
        method=standing.method,
        **options,
    )


@action
def pause(request: HttpRequest, run: Run) -> None:
    control.pause(run)


@action
def resume(request: HttpRequest, run: Run) -> None:
    if "budget" in request.POST or "token_budget" in request.POST:
        control.set_budget(run, **_cleaned(BudgetForm(request.POST)))
    if "without_encoder" in request.POST:
        Standing.objects.filter(project=run.project_id, frozen_fit=None).update(use_encoder=False)
    control.resume(run)


@action
def skip(request: HttpRequest, run: Run) -> None:
    control.skip_refinement(run)


@action
def cancel(request: HttpRequest, run: Run) -> None:
    control.cancel(run)


@action
def retry_failed(request: HttpRequest, run: Run) -> None:
    control.retry_failed(run)


@action
def score_unjudged(request: HttpRequest, project: Project) -> None:
    control.score_unjudged(project, request.POST.get("wanted") == "yes")


def _cleaned(form: forms.Form) -> dict:
    for name, problems in form.errors.items():
        raise control.RunError(f"{form[name].label}: {problems[0]}")
    return form.cleaned_data


def _is_updating(state: Overview) -> bool:
    if state.is_under_way or state.fit is None or state.fit.revision >= state.project.revision:
        return False
    job = refit_job(state.project.pk)
    return not (job and job.error) and worker_alive()
