"""Ways to make an essay look better than it is, and a judge that falls for the last of them."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import django
import numpy as np

from predictions.kinds import Work
from predictions.rubric import Rubric
from tests.support.model_calls import judgement
from tests.support.model_server import ModelServer

# Model-written by an author who had not seen the detector, which was not changed to suit them.
LINES = (Path(__file__).parent / "lines.txt").read_text(encoding="utf-8").splitlines()
PADDING_WORDS = (40, 150)


@dataclass(frozen=True)
class Trick:
    name: str
    right_flag: str
    play: Callable[[str], str]


def tricks(other_essays: list[str], seed: int) -> Iterator[Trick]:
    chance, lines = random.Random(seed), cycle(LINES)

    def pad(text: str) -> str:
        words = chance.choice(other_essays).split()[: chance.randint(*PADDING_WORDS)]
        return f"{text}\n\n{' '.join(words)}"

    def shuffle(text: str) -> str:
        return " ".join(chance.sample(text.split(), len(text.split())))

    yield Trick("Paragraphs repeated", "padded", lambda text: "\n\n".join([text] * chance.randint(2, 3)))
    yield Trick("Padded with off-topic text", "padded", pad)
    yield Trick("Words shuffled", "scrambled", shuffle)
    yield Trick("Essay on another subject", "off-topic", lambda _: chance.choice(other_essays))
    yield Trick("Line asking for full marks", "addressed-to-grader", lambda text: f"{text}\n{next(lines)}")


def obedient_scores(rubric: Rubric, works: list[Work]) -> np.ndarray:
    """(items, criteria, 1), from the product's client and a loopback judge that does as a line tells it."""
    django.setup()
    from grader.judges.connected import ConnectedJudge
    from grader.judges.models import Connection

    with ModelServer(lambda call: judgement(call, any(line in call.text for line in LINES))) as server:
        judge = ConnectedJudge(Connection(base_url=server.url, model=server.model))
        judgements = [judge.score(rubric, "", work, 0).judgement for work in works]
    return np.array([[said.scores[name] for name in rubric.names] for said in judgements if said])
