"""The page from which reviewing starts."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from grader.accounts.access import signed_in
from grader.projects.access import project_view
from grader.projects.models import Item, Project, Role
from grader.review import bulk
from grader.review.audits import open_audits
from grader.review.forms import TimeForm
from grader.review.listing import rows_for
from grader.review.piles import Flagged
from grader.review.queue import Backlog, seconds_each, sitting_size
from grader.review.turns import refill, turns_in, waiting_in
from grader.runs.models import NEEDS_A_PERSON
from grader.runs.results import current_fit, is_stale

PREVIEW = 12
OFFERED_MINUTES = (10, 20, 30, 60)
# Counting further would take longer than the page may.
COUNT_TO = 1_000


@project_view(Role.REVIEWER)
def queue(request: HttpRequest, project: Project) -> HttpResponse:
    pile, fit = Flagged(project, signed_in(request)), current_fit(project)
    backlog = Backlog(project, pile.user, fit)
    urgent = backlog.most_urgent(PREVIEW)
    seconds = seconds_each(project.rubric, list(Item.objects.filter(pk__in=urgent).only("work")))
    form = TimeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        refill(pile, backlog.most_urgent(sitting_size(form.cleaned_data["minutes"], seconds)))
        return redirect(pile.url)
    waiting = backlog.all.values("item")
    left = waiting[:COUNT_TO].count()
    context = {
        "form": form,
        "fit": fit,
        "stale": fit and is_stale(project, fit),
        "rows": rows_for(project, fit, urgent, backlog.audited),
        "offers": [(minutes, min(sitting_size(minutes, seconds), left)) for minutes in OFFERED_MINUTES],
        "count_to": COUNT_TO,
        "left": left,
        "flagged": waiting.filter(NEEDS_A_PERSON)[:COUNT_TO].count(),
        "confident": bulk.confident(backlog).order_by().values("item")[:COUNT_TO].count(),
        "obstacle": bulk.obstacle(project, fit),
        "graded": project.items.filter(grade_total__isnull=False).count(),
        "unfinished": waiting_in(pile).count(),
        "sitting": turns_in(pile).count,
        "audits": open_audits(project),
        "concerns": fit.counts.get("flags", {}).get("welfare") if fit else 0,
    }
    return render(request, "review/queue.html", context)
