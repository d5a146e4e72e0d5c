"""The results table, and the project's latest marks."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from grader.projects.access import project_view
from grader.projects.marks import usable_scores
from grader.projects.models import Project, Role
from grader.review.audits import awaiting
from grader.review.forms import ListingForm
from grader.review.history import story_of
from grader.review.listing import PAGE_SIZE, SHOWN, Listing
from grader.runs.results import current_fit, is_stale
from predictions.flags import FLAGS


@project_view(Role.VIEWER)
def results(request: HttpRequest, project: Project) -> HttpResponse:
    fit = current_fit(project)
    listing = Listing(project, fit, **ListingForm(request.GET).given())
    rows, has_next = listing.rows()
    counts = fit.counts.get("flags", {}) if fit else {}
    context = {
        "fit": fit,
        "stale": fit and is_stale(project, fit),
        "listing": listing,
        "rows": rows,
        "has_next": has_next,
        "shown": SHOWN,
        "flags": [
            (flag, counts.get(name, 0))
            for name, flag in FLAGS.items()
            if counts.get(name) or name == listing.flag
        ],
    }
    return render(request, "review/results.html", context)


@project_view(Role.VIEWER)
def history(request: HttpRequest, project: Project) -> HttpResponse:
    number, rubric = ListingForm(request.GET).given().get("page", 1), project.rubric
    ids = project.marks.exclude(item__in=awaiting(project)).order_by("-pk").values_list("pk", flat=True)
    found = list(ids[(number - 1) * PAGE_SIZE : number * PAGE_SIZE + 1])
    marks = project.marks.filter(pk__in=found[:PAGE_SIZE]).select_related("author", "item").order_by("-pk")
    rows = [
        (mark, story_of(mark), rubric.total(usable_scores(rubric, mark.scores)))
        for mark in marks.defer("item__work", "item__redacted", "item__recorded", "item__extra")
    ]
    context = {"rows": rows, "number": number, "has_next": len(found) > PAGE_SIZE}
    return render(request, "review/history.html", context)
