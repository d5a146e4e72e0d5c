"""Handing items to people, so that no two get the same one and nobody's order changes under them."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from grader.accounts.models import User
from grader.projects.models import Item, Project
from grader.review.models import Turn
from grader.review.piles import Pile

# Someone who has saved nothing for this long has left, and their items go to whoever asks.
HOLD = timedelta(minutes=30)


def turns_in(pile: Pile) -> QuerySet[Turn]:
    return Turn.objects.filter(project=pile.project, user=pile.user, pile=pile.name)


def waiting_in(pile: Pile) -> QuerySet[Turn]:
    # Looked up for each turn. Asked with EXISTS, PostgreSQL would read every item to check a few hundred.
    pending = pile.pending().filter(pk=OuterRef("item")).values("pk")[:1]
    return turns_in(pile).filter(item=Subquery(pending), state=Turn.State.WAITING).order_by("pk")


def held_by_others(project: Project, user: User) -> QuerySet[Turn]:
    return project.turns.filter(held_until__gt=timezone.now()).exclude(user=user)


def free_in(pile: Pile) -> QuerySet[Item]:
    items = pile.pending()
    if pile.exclusive:
        return items.exclude(pk__in=held_by_others(pile.project, pile.user).values("item"))
    return items


def next_turn(pile: Pile, passed: Collection[int] = ()) -> Turn | None:
    """`passed` are the items that the page already has, or whose saves are still on their way."""
    now = timezone.now()
    ageing = turns_in(pile).filter(held_until__lt=now + HOLD - timedelta(minutes=1))
    if ageing.exists():
        ageing.update(held_until=now + HOLD)
    waiting = waiting_in(pile).exclude(item__in=passed)
    if turn := waiting.first():
        return turn
    kept = turns_in(pile).exclude(state=Turn.State.DONE)
    for item_id in pile.refills(free_in(pile).exclude(pk__in=kept.values("item")).exclude(pk__in=passed)):
        take(pile, [item_id])
        if turn := waiting.first():
            return turn
    return None


@transaction.atomic
def take(pile: Pile, item_ids: Sequence[int]) -> None:
    """An item that someone else took a moment ago is passed over: the database allows one holder."""
    now = timezone.now()
    superseded = Q(user=pile.user, pile=pile.name)
    if pile.exclusive:
        superseded |= Q(held_until__lte=now) | Q(user=pile.user, held_until__isnull=False)
    Turn.objects.filter(superseded, item__in=item_ids).delete()
    until = now + HOLD if pile.exclusive else None
    Turn.objects.bulk_create(
        (
            Turn(project=pile.project, item_id=item_id, user=pile.user, pile=pile.name, held_until=until)
            for item_id in item_ids
        ),
        ignore_conflicts=True,
    )


@transaction.atomic
def refill(pile: Pile, item_ids: Sequence[int]) -> None:
    turns_in(pile).delete()
    take(pile, item_ids)


def end_turn(pile: Pile, item_id: int, state: Turn.State) -> None:
    turns_in(pile).filter(item=item_id).update(state=state, held_until=None)


def reopen_turn(pile: Pile, item_id: int) -> None:
    """It keeps its place, unless it has been handed to someone else since."""
    turn = turns_in(pile).filter(item=item_id)
    if not pile.exclusive:
        turn.update(state=Turn.State.WAITING)
    elif not Turn.objects.filter(item=item_id, held_until__isnull=False).exists():
        turn.update(state=Turn.State.WAITING, held_until=timezone.now() + HOLD)


def retake_skipped(pile: Pile) -> None:
    skipped = turns_in(pile).filter(state=Turn.State.SKIPPED).order_by("pk")
    take(pile, list(skipped.values_list("item", flat=True)))
