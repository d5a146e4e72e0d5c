"""The feedback that students will get, and which of it is held."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from grader.accounts.access import signed_in
from grader.projects.access import project_view
from grader.projects.models import Item, Project, Role
from grader.review.audits import awaiting
from grader.review.feedback import feedback_for
from grader.review.piles import Rewrites
from grader.review.turns import refill

PAGE_SIZE = 200


@project_view(Role.REVIEWER)
def feedback(request: HttpRequest, project: Project) -> HttpResponse:
    graded = project.items.filter(grade_total__isnull=False).exclude(pk__in=awaiting(project))
    ids = graded.order_by("grade_total", "pk").values_list("pk", flat=True)
    page = Paginator(ids, PAGE_SIZE).get_page(request.GET.get("page"))
    listed = Item.objects.filter(pk__in=list(page), state=Item.State.READY).order_by("name", "key")
    items = list(listed.only("key", "name", "digest", "grade", "grade_total"))
    found = feedback_for(project, items)
    held = [item for item in items if item.pk in found and found[item.pk].held]
    if request.method == "POST":
        pile = Rewrites(project, signed_in(request))
        refill(pile, [item.pk for item in held])
        return redirect(pile.url)
    rows = [(item, found.get(item.pk)) for item in held + [item for item in items if item not in held]]
    return render(request, "review/feedback.html", {"page": page, "rows": rows, "held": len(held)})
