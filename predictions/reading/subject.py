"""What a class writes about, learnt from its words, and how far a text strays from that.

A word is familiar if the class uses it more than writers at large do. A long run of unfamiliar words is on
some other subject. This needs no model, and the same test serves for a stretch and for a whole text.
"""

import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from predictions.reading.common_words import COMMON_WORDS

# A longer text is sampled evenly.
KEPT_WORDS = 256
CODES = 2**15
NO_WORD, ASKED, FIRST_COMMON = 0, 1, 2
FIRST_HASHED = FIRST_COMMON + len(COMMON_WORDS)
COMMON_CODES = {word: code for code, word in enumerate(COMMON_WORDS, FIRST_COMMON)}
STEM = 6

# How often writers at large use each word: Zipf's law for the common ones, and one guess for the rest.
USUAL_RATE = np.full(CODES, 2e-4)
USUAL_RATE[FIRST_COMMON:FIRST_HASHED] = 0.1 / np.arange(2, len(COMMON_WORDS) + 2)
# The share of on-topic writing that could be about anything.
GENERAL_SHARE = 0.35
MOST_FAMILIAR = 3.0
# A stretch strays while its words are, on average, this many deviations less familiar than the class's.
ALLOWANCE = 0.5
LEAST_LIMIT = 10.5
WELL_WITHIN = 0.5
# Where subjects vary, ordinary work strays too: the limit lies this far beyond nine in ten of the class.
BEYOND_USUAL = 2.1
# This much familiar writing anywhere shows that the text, as a whole, is on the subject.
ON_SUBJECT = 9.0


@lru_cache(maxsize=50_000)
def word_code(word: str) -> int:
    return COMMON_CODES.get(word) or FIRST_HASHED + zlib.crc32(word[:STEM].encode()) % (CODES - FIRST_HASHED)


def word_codes(words: list[str], asked: frozenset[str]) -> np.ndarray:
    """KEPT_WORDS codes, in order. Words of the item's own question share one, whatever that question is."""
    if len(words) > KEPT_WORDS:
        words = [words[index * len(words) // KEPT_WORDS] for index in range(KEPT_WORDS)]
    codes = [
        ASKED if word in asked and word not in COMMON_CODES else word_code(word)
        for word in words
        if not word.isdigit()
    ]
    return np.array(codes + [NO_WORD] * (KEPT_WORDS - len(codes)), dtype=np.uint16)


@dataclass(frozen=True)
class Subject:
    # For each code, what the word adds to a stretch's straying. Familiar words take away.
    straying: np.ndarray
    limit: np.ndarray

    def __post_init__(self) -> None:
        # It may come from an uploaded file.
        if (self.straying.shape, self.limit.shape) != ((CODES,), (1,)):
            raise ValueError("This is not a subject.")

    @classmethod
    def learn(cls, trusted: np.ndarray, others: np.ndarray) -> Subject:
        """From (texts, KEPT_WORDS) codes. Others that keep well within the subject add their words to it."""
        first = cls._of(trusted, len(trusted))
        close = _strongest_run(first.straying[others]) < WELL_WITHIN * LEAST_LIMIT
        return cls._of(np.concatenate([trusted, others[close]]), len(trusted))

    @classmethod
    def _of(cls, texts: np.ndarray, trusted: int) -> Subject:
        """Only the first `trusted` texts show how far work strays: the rest were picked for not straying."""
        counts = [np.unique(text[text != NO_WORD], return_inverse=True, return_counts=True) for text in texts]
        uses = np.bincount(texts[texts != NO_WORD], minlength=CODES)
        users = np.bincount(np.concatenate([codes for codes, _, _ in counts]), minlength=CODES)
        total = int(uses.sum())
        # Each text is weighed against the others alone, as a new one would be.
        held_out = [
            _familiarity(uses[codes] - own, users[codes] - 1, total - int(own.sum()), USUAL_RATE[codes])[
                order
            ]
            for codes, order, own in counts[:trusted]
        ]
        pooled = np.concatenate(held_out)
        centre, spread = pooled.mean(), max(pooled.std(), 0.1)
        usual = [_strongest_run((centre - text) / spread - ALLOWANCE) for text in held_out]
        straying = (centre - _familiarity(uses, users, total, USUAL_RATE)) / spread - ALLOWANCE
        straying[NO_WORD] = 0
        limit = max(LEAST_LIMIT, BEYOND_USUAL * np.quantile(usual, 0.9))
        return cls(straying.astype(np.float32), np.array([limit]))

    def strays(self, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which texts leave the subject in part, and which are never on it."""
        straying = self.straying[texts]
        leaves = _strongest_run(straying) > self.limit[0]
        touches = _strongest_run(-straying) > ON_SUBJECT
        return leaves & touches, leaves & ~touches


def _familiarity(uses: np.ndarray, users: np.ndarray, total: int, usual_rate: np.ndarray) -> np.ndarray:
    """The log of how much likelier a word is in this class than at large. One writer's use tells nothing."""
    rate = np.where(users > 1, uses - 1, 0) / max(total, 1)
    return np.minimum(np.log(GENERAL_SHARE + (1 - GENERAL_SHARE) * rate / usual_rate), MOST_FAMILIAR)


def _strongest_run(values: np.ndarray) -> np.ndarray:
    """The greatest sum of consecutive values along the last axis."""
    sums = values.cumsum(axis=-1)
    return (sums - np.minimum(np.minimum.accumulate(sums, axis=-1), 0)).max(axis=-1, initial=0)
