"""What an encoder knows of single words without being run: how common they are, and what they are about."""

from collections import Counter
from typing import Any

import numpy as np

# A token's number is roughly its rank by frequency.
COMMON = 3000
HALF_WEIGHT_RANK = 1000
SAMPLE = 10_000
# The strongest directions among word vectors tell frequency and part of speech, not subject.
GENERIC_DIRECTIONS = 7


class Vocabulary:
    def __init__(self, tokenizer: Any, embeddings: Any) -> None:
        self._tokenizer, self._embeddings = tokenizer.backend_tokenizer, embeddings
        sample = embeddings[:SAMPLE].float().numpy()
        self._centre = sample.mean(axis=0)
        self._generic = np.linalg.eigh(np.cov(sample.T, dtype=np.float32))[1][:, -GENERIC_DIRECTIONS:]

    def topic(self, words: list[str]) -> np.ndarray:
        """A unit vector. Common words, repeats and the pieces of a split word count for less."""
        uses = Counter(words)
        pieces = self._pieces(list(uses))
        tokens = np.array([token for ids in pieces for token in ids], dtype=int)
        weights = [
            (count / len(ids)) ** 0.5 for count, ids in zip(uses.values(), pieces, strict=True) for _ in ids
        ]
        vectors = self._embeddings[tokens].float().numpy() - self._centre
        vectors -= vectors @ self._generic @ self._generic.T
        return _unit((weights * tokens / (tokens + HALF_WEIGHT_RANK)) @ _unit(vectors))

    def usage(self, words: list[str]) -> tuple[int, int]:
        """How many distinct words are known but uncommon, and how many unknown, as misspellings are."""
        pieces = self._pieces([word for word in set(words) if word.isalpha()])
        return sum(len(ids) == 1 and ids[0] > COMMON for ids in pieces), sum(len(ids) > 1 for ids in pieces)

    def _pieces(self, words: list[str]) -> list[list[int]]:
        spaced = [f" {word}" for word in words]
        return [each.ids for each in self._tokenizer.encode_batch_fast(spaced, add_special_tokens=False)]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
