"""Which marked items may teach the judge, and how they are split."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from predictions.kinds import Work
from predictions.rubric import Rubric

# Work that games the judge must not write its instructions, and a cry for help is no example.
UNFIT_SIGNALS = frozenset({"padded", "scrambled", "off-topic", "addressed-to-grader", "empty", "welfare"})


@dataclass(frozen=True)
class Example:
    """A marked item. `signals` are the flags that it raised; `audit` says that it was drawn for one."""

    key: str
    work: Work
    scores: dict[str, float]
    signals: frozenset[str] = frozenset()
    audit: bool = False


@dataclass(frozen=True)
class Shown:
    """An example as the judge sees it: where a pair's answers are swapped, so are its marks."""

    key: str
    work: Work
    scores: dict[str, float]
    rollout: int


def usable_examples(rubric: Rubric, examples: Iterable[Example]) -> list[Shown]:
    """Shuffled by their content, so that the same marks always give the same search."""
    kind = rubric.task_kind
    counted = {criterion.name for criterion in rubric.criteria if criterion.weight}
    usable = []
    for example in examples:
        scores = {name: score for name, score in example.scores.items() if name in counted}
        if (
            not scores
            or example.audit
            or example.signals & UNFIT_SIGNALS
            or kind.settled(rubric, example.work)
        ):
            continue
        # Tuning buys one order for each pair. Drawing it by lot keeps the two sides even.
        rollout = int(_lot(kind.shown(example.work, 1)) < _lot(example.work)) if kind.mirrored else 0
        if rollout:
            scores = {name: 0 - score for name, score in scores.items()}
        usable.append(Shown(example.key, kind.shown(example.work, rollout), scores, rollout))
    return sorted(usable, key=lambda shown: _lot(shown.work))


def split(examples: list[Shown]) -> tuple[list[str], list[str]]:
    """Training and validation keys, dealt in order of score so that both span the scale."""
    dealt = sorted(examples, key=lambda example: fmean(example.scores.values()))
    training = {example.key for example in dealt[1::2]}
    keys = [example.key for example in examples]
    return [key for key in keys if key in training], [key for key in keys if key not in training]


def _lot(work: Work) -> bytes:
    return hashlib.sha256(ascii(sorted(work.items())).encode()).digest()
