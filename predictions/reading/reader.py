"""From items' texts to the evidence that the method is given."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from predictions.evidence import Evidence
from predictions.kinds import Work
from predictions.reading.encoder import Encoder
from predictions.reading.measures import MEASURES, measure, stems
from predictions.reading.prose import Prose, split_words
from predictions.reading.signals import is_scrambled, text_signals
from predictions.reading.states import ENCODER_MEASURES
from predictions.reading.subject import word_codes
from predictions.rubric import Rubric

# Stored readings are taken again when this changes. Raise the number with any change to how texts are read.
RECIPE = (2, *MEASURES, *ENCODER_MEASURES)
VOCABULARY_WEIGHT = 0.65


@dataclass(frozen=True)
class Reading:
    """One item, with a row for each of its answers. It depends on no other item."""

    measures: np.ndarray
    states: np.ndarray | None
    signals: frozenset[str]
    words: np.ndarray | None = None


class _Background:
    """A question or a reference, to compare answers with."""

    def __init__(self, text: str, encoder: Encoder | None) -> None:
        words = split_words(text)
        self.words = frozenset(words)
        self.stems = stems(self.words)
        self.topic = encoder.vocabulary.topic(words) if encoder else np.zeros(0)


def read(rubric: Rubric, works: Iterable[Work], encoder: Encoder | None = None) -> list[Reading]:
    # Items often share their question or passage.
    background = lru_cache(maxsize=256)(lambda text: _Background(text, encoder))
    readings = []
    for work in works:
        question = background(work.get("question") or rubric.task)
        reference = background(work.get("reference") or work.get("context") or rubric.passage)
        texts = [work.get(field) or "" for field in rubric.task_kind.answer_fields]
        answers = [Prose.of(text) for text in texts]
        asked = question.words | reference.words if reference.words else question.words
        # The task says how to score, so its words are no excuse for talk of scores.
        invited = asked if work.get("question") else reference.words
        signals, rows = set(), []
        if rubric.task_kind.mirrored and texts[0].strip() == texts[1].strip():
            signals.add("identical")
        for prose in answers:
            plea = None
            if encoder:
                style, fluency, plea = encoder.encode(prose.text)
                rows.append([*_encoder_measures(encoder, prose, fluency, question, reference), *style])
                if is_scrambled(encoder, prose, fluency):
                    signals.add("scrambled")
            signals |= text_signals(prose, invited, plea)
        states = np.array(rows, dtype=np.float16) if encoder else None
        measures = np.array(
            [measure(prose, question.stems, reference.stems) for prose in answers], np.float32
        )
        words = np.array([word_codes(prose.words, asked) for prose in answers])
        readings.append(Reading(measures, states, frozenset(signals), words))
    return readings


def _encoder_measures(
    encoder: Encoder, prose: Prose, fluency: float, question: _Background, reference: _Background
) -> list[float]:
    """One number for each of ENCODER_MEASURES."""
    uncommon, unknown = encoder.vocabulary.usage(prose.words)
    topic = encoder.vocabulary.topic(prose.words)
    return [
        fluency + VOCABULARY_WEIGHT * math.log1p(uncommon),
        fluency,
        math.log1p(uncommon),
        math.sqrt(unknown / max(len(prose.words), 1)),
        topic @ question.topic,
        topic @ reference.topic,
    ]


def gather(keys: Sequence[str], readings: Sequence[Reading], rollouts: np.ndarray) -> Evidence:
    measures = [reading.measures for reading in readings]
    return Evidence(
        keys=list(keys),
        rollouts=rollouts,
        measures=np.stack(measures) if measures else np.zeros((0, 1, len(MEASURES)), dtype=np.float32),
        states=_stacked([reading.states for reading in readings], np.nan),
        signals=[reading.signals for reading in readings],
        words=_stacked([reading.words for reading in readings], 0),
    )


def _stacked(rows: list[np.ndarray | None], missing: float) -> np.ndarray | None:
    example = next((row for row in rows if row is not None), None)
    if example is None:
        return None
    filler = np.full_like(example, missing)
    return np.stack([filler if row is None else row for row in rows])
