"""The page on which an owner tries models on the project's marks."""

from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from grader.accounts.access import signed_in
from grader.judges.choice import needs_consent, offered_connections
from grader.judges.interface import Usage
from grader.judges.models import Connection
from grader.projects.access import project_view
from grader.projects.models import Project, Role
from grader.runs.control import RunError, cancel, start_trial
from grader.runs.estimates import usage_per_call
from grader.runs.models import Lane
from grader.runs.teaching import marked_count
from grader.runs.trial_results import FEWEST_MARKS, calls_per_item, compared
from grader.runs.versions import current_guidance


@dataclass(frozen=True)
class Offer:
    lane: int
    name: str
    connection: Connection | None = None
    needs_consent: bool = False
    cost: float | None = None


@project_view(Role.OWNER)
def trial(request: HttpRequest, project: Project) -> HttpResponse:
    if request.htmx:  # type: ignore[attr-defined]
        return render(request, "runs/trial_results.html", {"compared": compared(project)})
    marks = marked_count(project)
    calls = marks * calls_per_item(project)
    each = usage_per_call(project, current_guidance(project))
    usage = Usage(calls * each.input_tokens, 0, calls * each.output_tokens)
    offers = [
        Offer(
            connection.pk,
            connection.name,
            connection,
            needs_consent(project, connection),
            connection.cost(usage),
        )
        for connection in offered_connections(project, signed_in(request))
    ]
    offers.append(Offer(Lane.BUILT_IN, "Built-in judge"))
    if request.method == "POST":
        _act(request, project, offers if marks >= FEWEST_MARKS else [])
        return redirect("runs:trial", project.pk)
    context = {
        "offers": offers,
        "marks": marks,
        "calls": calls,
        "fewest_marks": FEWEST_MARKS,
        "compared": compared(project),
    }
    return render(request, "runs/trial.html", context)


def _act(request: HttpRequest, project: Project, offers: list[Offer]) -> None:
    if "stop" in request.POST:
        for run in project.runs.filter(is_trial=True, finished_at=None):
            cancel(run)
        return
    picked = [offer for offer in offers if str(offer.lane) in request.POST.getlist("judge")]
    if not picked:
        messages.error(request, "Tick the models that you want to try.")
    for offer in picked:
        try:
            start_trial(project, signed_in(request), offer.connection)
        except RunError as error:
            messages.error(request, f"{offer.name}: {error}")
