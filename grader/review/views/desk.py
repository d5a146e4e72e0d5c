"""The page on which items are marked one after another, and the requests that its script makes."""

from typing import Any

from django.core.signing import BadSignature
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from grader.accounts.access import signed_in
from grader.projects.access import project_view
from grader.projects.marks import MarkError
from grader.projects.models import Item, Project, Role
from grader.queries import row_ids
from grader.review import turns
from grader.review.audits import open_audits
from grader.review.cards import card_for
from grader.review.forms import EntryForm
from grader.review.meter import meter_of
from grader.review.models import Turn
from grader.review.piles import Audited, Picked, Pile, pile_named
from grader.review.saving import Conflict, save_entry, undo_entry
from grader.review.tickets import Ticket


@never_cache
@project_view(Role.REVIEWER)
def desk(request: HttpRequest, project: Project, pile_name: str) -> HttpResponse:
    return _desk(request, pile_named(project, signed_in(request), pile_name))


@never_cache
@project_view(Role.REVIEWER)
def audit(request: HttpRequest, project: Project, audit_id: int) -> HttpResponse:
    return _desk(request, Audited(project, signed_in(request), audit_id))


@never_cache
@project_view(Role.REVIEWER)
def grade(request: HttpRequest, project: Project, item_id: int) -> HttpResponse:
    pile, item = Picked(project, signed_in(request)), get_object_or_404(project.items, pk=item_id)
    back = reverse("review:item", args=[project.pk, item.pk])
    if not pile.pending().filter(pk=item.pk).exists():
        return redirect(back)
    return render(request, "review/desk.html", {"pile": pile, "card": card_for(pile, item), "back": back})


@project_view(Role.REVIEWER)
def meter(request: HttpRequest, project: Project) -> HttpResponse:
    return render(request, "review/meter.html", {"meter": meter_of(project)})


@require_POST
@project_view(Role.REVIEWER)
def next_card(request: HttpRequest, project: Project) -> HttpResponse:
    pile = pile_named(project, signed_in(request), request.POST.get("pile", ""))
    passed = row_ids(*request.POST.getlist("passed"))
    return render(request, "review/dealt.html", _dealt(pile, passed))


@require_POST
@project_view(Role.REVIEWER)
def retake_skipped(request: HttpRequest, project: Project) -> HttpResponse:
    pile = pile_named(project, signed_in(request), request.POST.get("pile", ""))
    turns.retake_skipped(pile)
    return redirect(pile.url)


@require_POST
@project_view(Role.REVIEWER)
def save(request: HttpRequest, project: Project) -> HttpResponse:
    """Saves, skips or undoes. The script repeats a request until it has one of these answers."""
    user, action = signed_in(request), request.POST.get("action")
    try:
        ticket = Ticket.read(request.POST.get("ticket", ""), project, user)
        pile = pile_named(project, user, ticket.pile)
        if action == "skip":
            turns.end_turn(pile, ticket.item_id, Turn.State.SKIPPED)
        elif action == "undo":
            undo_entry(pile, ticket, EntryForm(request.POST).entry(project.rubric).token)
        else:
            save_entry(pile, ticket, EntryForm(request.POST).entry(project.rubric))
    except BadSignature:
        return JsonResponse({"refusal": "The page it came from is out of date."}, status=409)
    except Conflict as conflict:
        tickets = {name: getattr(conflict, name).signed(project, user) for name in ("overrule", "defer")}
        return JsonResponse({"refusal": str(conflict), **tickets}, status=409)
    except MarkError as error:
        return JsonResponse({"refusal": str(error)}, status=409)
    return JsonResponse({"saved": True})


def _desk(request: HttpRequest, pile: Pile) -> HttpResponse:
    return render(
        request, "review/desk.html", _dealt(pile, []) | {"audits": lambda: open_audits(pile.project)}
    )


def _dealt(pile: Pile, passed: list[int]) -> dict[str, Any]:
    context: dict[str, Any] = {"pile": pile}
    turn, mine = turns.next_turn(pile, passed), turns.turns_in(pile)
    item = Item.objects.filter(pk=turn.item_id).first() if turn else None
    if turn is None or item is None:
        return context | {
            "skipped": mine.filter(state=Turn.State.SKIPPED, item__in=pile.pending()).exists,
            "with_others": turns.held_by_others(pile.project, pile.user).filter(pile=pile.name).exists,
            "has_items": pile.project.items.filter(state=Item.State.READY).exists,
        }
    return context | {
        "card": card_for(pile, item),
        "number": mine.filter(pk__lte=turn.pk).count,
        "size": mine.count,
    }
