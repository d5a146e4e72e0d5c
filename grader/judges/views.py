"""A project's model page, and the page on which its owner agrees to send work away."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from grader.accounts.access import signed_in
from grader.judges.choice import (
    choice_for,
    choose,
    give_consent,
    has_recorded_scores,
    needs_consent,
    offered_connections,
)
from grader.judges.models import Source
from grader.projects.access import project_view
from grader.projects.models import Item, Project, Role
from predictions.prompts import scoring_prompt

CHOSEN = "Saved. The next run uses it; approved grades stay as they are."


@project_view(Role.OWNER)
def choose_judge(request: HttpRequest, project: Project) -> HttpResponse:
    connections = {str(offered.pk): offered for offered in offered_connections(project, signed_in(request))}
    choice = choice_for(project)
    recorded = choice.source == Source.RECORDED or has_recorded_scores(project)
    if request.method == "POST":
        picked = request.POST.get("judge", "")
        connection = connections.get(picked)
        if connection and needs_consent(project, connection):
            return redirect("judges:consent", project.pk, connection.pk)
        if connection or picked in (Source.BUILT_IN, Source.NONE) or (recorded and picked == Source.RECORDED):
            choose(project, connection or picked)
            messages.success(request, CHOSEN)
            return redirect("runs:overview", project.pk)
        messages.error(request, "Choose one of the judges below.")
        return redirect("judges:choose", project.pk)
    context = {
        "choice": choice,
        "offered": connections.values(),
        "recorded": recorded,
        "unagreed": choice.connection and needs_consent(project, choice.connection),
        "consents": project.consents.select_related("given_by").order_by("pk"),
    }
    return render(request, "judges/choose.html", context)


@project_view(Role.OWNER)
def consent(request: HttpRequest, project: Project, connection_id: int) -> HttpResponse:
    user = signed_in(request)
    connection = get_object_or_404(offered_connections(project, user), pk=connection_id)
    for_trial = "trial" in request.GET
    if request.method == "POST":
        # An administrator may have changed the connection since the page was read.
        if request.POST.get("destination") != connection.destination:
            messages.warning(request, "This connection has just been changed. Read where it leads now.")
        elif for_trial:
            give_consent(project, connection, user)
            messages.success(request, f"You can now try {connection.name} on your marks.")
            return redirect("runs:trial", project.pk)
        else:
            choose(project, connection, consent=True, user=user)
            messages.success(request, CHOSEN)
            return redirect("runs:overview", project.pk)
    ready = project.items.filter(state=Item.State.READY)
    example = ready.order_by("pk").first()
    context = {
        "connection": connection,
        "for_trial": for_trial,
        "count": ready.count(),
        "example": example,
        "prompt": scoring_prompt(project.rubric, example.model_work if example else {}),
    }
    return render(request, "judges/consent.html", context)
