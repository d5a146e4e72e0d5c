"""Remembering who has seen which prediction, so that no later mark of theirs passes for blind."""

from collections.abc import Collection

from grader.accounts.models import User
from grader.review.models import Sighting


def seen_by(user: User, item_ids: Collection[int]) -> set[int]:
    return set(Sighting.objects.filter(item__in=item_ids, user=user).values_list("item", flat=True))


def note_sightings(user: User, item_ids: Collection[int]) -> None:
    # Looked up first, so that showing a page again takes no write lock.
    if unseen := set(item_ids) - seen_by(user, item_ids):
        Sighting.objects.bulk_create(
            [Sighting(item_id=pk, user=user) for pk in unseen], ignore_conflicts=True
        )
