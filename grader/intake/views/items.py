"""The reconciliation page: what came in, what is missing, and what needs a look."""

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from grader.intake import documents, fixes, limits, tables
from grader.intake.models import Handin
from grader.jobs.models import Job
from grader.projects.access import project_view
from grader.projects.models import Item, Project, Role
from grader.queries import containing

PAGE_SIZE = 50


@project_view(Role.VIEWER)
def items(request: HttpRequest, project: Project) -> HttpResponse:
    states = dict(project.items.values_list("state").annotate(Count("pk")))
    cases = Handin.needing_a_look(project)
    late = project.handins.filter(item__late=True)
    on_list = project.students.count()
    absent = project.students.filter(item=None)
    everything = project.items.all()
    views = {
        "all": ("All", everything, sum(states.values())),
        "look": ("Needs a look", everything.filter(pk__in=cases.values("item")), cases.count()),
        "late": ("Late", everything.filter(pk__in=late.values("item")), late.count()),
        "unlisted": ("Not on the class list", everything.filter(student=None), 0),
        "missing": ("Missing", absent.order_by("name"), absent.count()),
        "left-out": ("Left out", everything.filter(state=Item.State.EXCLUDED), states.get("excluded", 0)),
    }
    counts = {name: count for name, (_, _, count) in views.items()}
    counts["unlisted"] = on_list and counts["all"] - (on_list - counts["missing"])
    shown = request.GET.get("show", "")
    shown = shown if counts.get(shown) else "missing" if counts["missing"] and not counts["all"] else "all"
    rows, search = views[shown][1], request.GET.get("q", "").strip()[:200]
    if shown == "missing":
        page = Paginator(rows.filter(containing(search, "name")), PAGE_SIZE).get_page(request.GET.get("page"))
    else:
        page = _page_of_items(rows, counts[shown], search, request.GET.get("page"))
    context = {
        "page": page,
        "tabs": [(name, label, counts[name]) for name, (label, _, _) in views.items() if counts[name]],
        "counts": counts,
        "ready": states.get(Item.State.READY, 0),
        "on_list": on_list,
        "matched": on_list - counts["missing"],
        "shown": shown,
        "search": search,
        "importing": project.uploads.filter(job__state__in=[Job.State.WAITING, Job.State.RUNNING]).first(),
        "compares": project.rubric.task_kind.mirrored,
        "document_types": ", ".join(documents.FORMATS),
        "table_types": ",".join(tables.FORMATS),
        "upload_limit": limits.UPLOAD_BYTES,
        "file_limit": limits.FILES,
    }
    return render(request, "intake/items.html", context)


def _page_of_items(items: QuerySet, count: int, search: str, number: str | None) -> Page:
    """The ids come from an index, so that no item is read but those on the page."""
    ids = items.values_list("pk", flat=True)
    if search:
        paginator: Paginator = Paginator(sorted(ids.filter(containing(search, "name", "key"))), PAGE_SIZE)
    else:
        paginator = Paginator(ids.order_by("pk"), PAGE_SIZE)
        paginator.count = count
    page = paginator.get_page(number)
    shown = Item.objects.filter(pk__in=list(page)).select_related("handin").order_by("pk")
    page.object_list = list(shown.defer("extra", "recorded", "redacted"))
    return page


@project_view(Role.OWNER)
@require_POST
def change_student(request: HttpRequest, project: Project, student_id: int) -> HttpResponse:
    student = get_object_or_404(project.students, pk=student_id, item=None)
    if request.POST.get("action") == "remove":
        student.delete()
        messages.success(request, f"{student.name} is off the class list.")
    else:
        fixes.set_opted_out(project, student, request.POST.get("action") == "leave-out")
    return redirect(f"{reverse('intake:items', args=[project.pk])}?show=missing")
