"""Taking and storing each item's reading: the evidence that needs no language model."""

from collections.abc import Callable, Collection, Iterable

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet

from grader.batches import BATCH_SIZE, batched, insert_rows
from grader.digests import short_digest
from grader.judges.downloads import loaded
from grader.projects.deletion import hold_undeleted
from grader.projects.models import Item, Project
from grader.runs.models import Reading
from predictions import reading as reader
from predictions.rubric import Rubric

# The encoder takes a noticeable time over each item, and progress is saved once a batch.
ENCODER_BATCH_SIZE = 8
COLUMNS = ("item", "work_digest", "recipe", "signals", "measures", "states", "words")


def encoder_name() -> str:
    return settings.GRADER_ENCODER or reader.DEFAULT_ENCODER


def read_items(
    project: Project,
    item_ids: Collection[int] | None = None,
    *,
    encoder: bool,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Read those of the items, by default all, that have no up-to-date reading."""
    unread = unread_ids(project, encoder=encoder)
    if item_ids is not None:
        unread = sorted(set(unread) & set(item_ids))
    done = 0
    for batch in batched(unread, ENCODER_BATCH_SIZE if encoder else BATCH_SIZE):
        items = list(Item.objects.filter(pk__in=batch).only("digest", "work", "redacted"))
        model = loaded(reader.Encoder, encoder_name(), "GRADER_ENCODER") if encoder else None
        readings = reader.read(project.rubric, [item.model_work for item in items], model)
        _store(items, readings, _recipe(project.rubric, encoder=encoder))
        done += len(batch)
        on_progress(done, len(unread))


def unread_ids(project: Project, *, encoder: bool) -> list[int]:
    read = current_readings(project)
    if encoder:
        read = read.exclude(states=None)
    ready = project.items.filter(state=Item.State.READY).values_list("pk", flat=True)
    return sorted(set(ready) - set(read.values_list("pk", flat=True)))


def current_readings(project: Project) -> QuerySet[Reading]:
    recipes = [_recipe(project.rubric, encoder=used) for used in (True, False)]
    return Reading.objects.filter(item__project=project, work_digest=F("item__digest"), recipe__in=recipes)


def unpacked(readings: QuerySet[Reading], rubric: Rubric, *, encoder: bool) -> dict[int, reader.Reading]:
    """Stored readings as the method takes them, by item id."""
    answers = len(rubric.task_kind.answer_fields)
    return {
        item_id: reader.Reading(
            measures=np.frombuffer(measures, np.float32).reshape(answers, -1),
            states=np.frombuffer(states, np.float16).reshape(answers, -1) if states and encoder else None,
            signals=frozenset(signals.split()),
            words=np.frombuffer(words, np.uint16).reshape(answers, -1),
        )
        for item_id, signals, measures, states, words in readings.values_list("pk", *COLUMNS[3:])
    }


def _recipe(rubric: Rubric, *, encoder: bool) -> str:
    """Names all that a reading depends on beside the work itself."""
    return short_digest([rubric.task, rubric.passage, reader.RECIPE, encoder_name() if encoder else ""])


@transaction.atomic
def _store(items: list[Item], readings: Iterable[reader.Reading], recipe: str) -> None:
    kept = hold_undeleted(item.pk for item in items)
    rows = [
        (
            item.pk,
            item.digest,
            recipe,
            " ".join(sorted(reading.signals)),
            reading.measures.astype(np.float32).tobytes(),
            None if reading.states is None else reading.states.astype(np.float16).tobytes(),
            np.asarray(reading.words, np.uint16).tobytes(),
        )
        for item, reading in zip(items, readings, strict=True)
        if item.pk in kept
    ]
    Reading.objects.filter(pk__in=kept).delete()
    insert_rows(Reading, COLUMNS, rows)
