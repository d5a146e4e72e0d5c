"""The list of projects, and starting a new one."""

from collections import Counter, defaultdict

from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from grader.accounts.access import signed_in
from grader.projects.access import visible_projects
from grader.projects.forms import NewProjectForm
from grader.projects.models import Item
from grader.projects.rubrics import create_project
from grader.projects.starters import STARTERS, starter

PROJECTS_PER_PAGE = 30


def home(request: HttpRequest) -> HttpResponse:
    projects = visible_projects(signed_in(request)).order_by("is_sample", "-pk")
    page = Paginator(projects, PROJECTS_PER_PAGE).get_page(request.GET.get("page"))
    items = Item.objects.filter(project__in=[project.pk for project in page])
    # Subtracting the few that are left out lets one index answer for all the rest.
    counts, left_out = _counts(items), _counts(items.filter(state=Item.State.EXCLUDED))
    cards = [(project, counts[project.pk] - left_out[project.pk]) for project in page]
    return render(request, "projects/home.html", {"page": page, "cards": cards})


def new_project(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = NewProjectForm(user, request.POST or None)
    if form.is_valid():
        earlier = form.cleaned_data["earlier"]
        inherited = {"follows": earlier, "boundaries": earlier.boundaries} if earlier else {}
        return redirect("projects:rubric", create_project(form.rubric(), user, **inherited).pk)
    starters = [(name, starter(name).title, summary) for name, summary in STARTERS.items()]
    return render(request, "projects/new.html", {"form": form, "starters": starters})


def _counts(items: QuerySet[Item]) -> dict[int, Counter[str]]:
    rows = items.values_list("project").annotate(Count("pk"), Count("grade_total"))
    return defaultdict(Counter, {pk: Counter(total=total, approved=approved) for pk, total, approved in rows})
