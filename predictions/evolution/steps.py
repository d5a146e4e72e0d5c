"""The search: score the training marks, reflect on the worst errors, and choose on the validation marks."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from predictions.evolution.comparing import Comparison
from predictions.evolution.copying import without_copied_words
from predictions.evolution.examples import Example, Shown, split, usable_examples
from predictions.evolution.reflection import SMALLEST_ROOM, read_guidance, reflection_prompt
from predictions.evolution.search import Reflect, Score, Search, Status, Version
from predictions.judgement import Judgement
from predictions.rubric import Rubric

ROUNDS = 3
MIN_MARKS = 10
MOST_MARKS = 100
MOST_MARKS_IN_THE_PAPER = 500
# A candidate meets this many marks of a set before any more calls are spent on it.
SAMPLE = 25
MOST_FAILED_SHARE = 0.2
DEFAULT_ROOM = 60_000

State = dict[str, Any]
Requests = list[Score | Reflect]


def start(
    rubric: Rubric, examples: Iterable[Example], *, paper: bool = False, room: int = DEFAULT_ROOM
) -> tuple[State, Requests]:
    """`paper` follows the paper: nothing is dropped early, and the lowest raw NMSE wins however narrowly."""
    chosen = usable_examples(rubric, examples)[: MOST_MARKS_IN_THE_PAPER if paper else MOST_MARKS]
    training, validation = split(chosen if len(chosen) >= MIN_MARKS else [])
    marks = {example.key: example.scores for example in chosen}
    search = Search(
        paper=paper,
        room=room,
        training=training,
        validation=validation,
        marks=marks,
        versions=[Version(number=0)],
    )
    return _Step(rubric, chosen, search).advance()


def step(
    rubric: Rubric, examples: Iterable[Example], state: State, replies: Sequence[Judgement | str | None]
) -> tuple[State, Requests]:
    """`replies` answer the last requests in order, with None for a call that failed for good."""
    search = outcome(state)
    usable = usable_examples(rubric, (example for example in examples if example.key in search.marks))
    current = _Step(rubric, usable, search)
    current.take(replies)
    return current.advance()


def outcome(state: State) -> Search:
    return Search.model_validate(state)


def most_calls(marks: int, *, paper: bool = False) -> int:
    """For this many usable marks, if no call fails."""
    marks = min(marks, MOST_MARKS_IN_THE_PAPER if paper else MOST_MARKS)
    if marks < MIN_MARKS:
        return 0
    if paper:
        return marks + ROUNDS * (1 + marks)
    training, validation = marks // 2, marks - marks // 2
    each_round = 1 + min(training, SAMPLE) + min(validation, SAMPLE)
    return marks + ROUNDS * each_round + max(validation - SAMPLE, 0)


def count_remaining_calls(search: Search) -> int:
    """The most calls that the search will request after those it awaits, if no call fails."""
    limit = None if search.paper else SAMPLE
    keys = search.training[:limit] + search.validation[:limit]
    awaited, round_count = set(search.awaited), ROUNDS - search.rounds
    unscored_count = sum(
        key not in version.scores and (version.number, key) not in awaited
        for version in search.versions[1:]
        if version.status == Status.IN_PLAY
        for key in keys
    )
    # Only the best candidate is scored on the validation marks beyond the sample.
    final_count = len(search.validation) - len(search.validation[:limit])
    is_final_awaited = any(number and key not in keys for number, key in awaited)
    reflection_count = round_count - (search.reflecting_on is not None)
    return reflection_count + round_count * len(keys) + unscored_count + final_count * (not is_final_awaited)


class _Step:
    def __init__(self, rubric: Rubric, examples: list[Shown], search: Search) -> None:
        self.rubric, self.search = rubric, search
        self.examples: Mapping[str, Shown] = {example.key: example for example in examples}
        # An item that has since been deleted, flagged or drawn for an audit leaves the search.
        search.training = [key for key in search.training if key in self.examples]
        search.validation = [key for key in search.validation if key in self.examples]
        self.plain = search.versions[0]
        self.sample = search.training if search.paper else search.training[:SAMPLE]

    def take(self, replies: Sequence[Judgement | str | None]) -> None:
        search = self.search
        if search.reflecting_on is not None:
            self._take_reflection(replies[0])
        else:
            for (number, key), reply in zip(search.awaited, replies, strict=True):
                if key in self.examples:
                    self._take_score(search.versions[number], self.examples[key], reply)
        search.reflecting_on, search.awaited = None, []

    def advance(self) -> tuple[State, Requests]:
        search = self.search
        requests = (
            self._unscored([self.plain], search.training + search.validation)
            or self._try(self.sample)
            or self._reflect()
            or self._validate()
        )
        for version in search.versions:
            version.training = self._compare(version, self.sample).error()
            version.validation = self._compare(version, search.validation).error()
        if not requests:
            self._choose()
        return search.model_dump(mode="json"), requests

    def _take_score(self, version: Version, example: Shown, reply: Judgement | str | None) -> None:
        if not isinstance(reply, Judgement):
            version.scores[example.key] = None
            return
        if example.rollout:
            # Swapping once more gives back what the judge said of the order that it saw.
            reply = self.rubric.task_kind.interpret(self.rubric, example.work, example.rollout, reply)
        version.scores[example.key] = {name: fmean(scores) for name, scores in reply.scores.items()}
        if example.key in self.search.training:
            version.reasons[example.key] = reply.reasons

    def _take_reflection(self, reply: Judgement | str | None) -> None:
        search = self.search
        if not isinstance(reply, str):
            # The likeliest cause is a prompt too long for the context, or for the deadline of a slow server.
            search.room = (search.reflection_length or search.room) // 2
            return
        search.rounds += 1
        works = [example.work for example in self.examples.values()]
        guidance, removed = without_copied_words(read_guidance(reply), works, self.rubric)
        if all(guidance != version.guidance for version in search.versions):
            number = len(search.versions)
            search.versions.append(
                Version(number=number, guidance=guidance, parent=search.reflecting_on, removed=removed)
            )

    def _reflect(self) -> Requests:
        search = self.search
        if search.rounds >= ROUNDS or search.room < SMALLEST_ROOM:
            return []
        standing = [self.plain, *self._candidates()]
        base = standing[-1] if search.paper else self._best(standing, self.sample)
        prompt = reflection_prompt(self.rubric, self.examples, search, base, self.sample)
        if prompt is None:
            return []
        search.reflections += 1
        search.reflecting_on, search.reflection_length = base.number, len(prompt)
        return [Reflect(search.reflections, prompt)]

    def _validate(self) -> Requests:
        search = self.search
        search.rounds = ROUNDS
        first = search.validation if search.paper else search.validation[:SAMPLE]
        if requests := self._try(first):
            return requests
        if candidates := self._candidates():
            leader = self._best(candidates, first)
            for version in candidates:
                version.status = Status.IN_PLAY if version is leader else Status.BEATEN
        return self._try(search.validation)

    def _choose(self) -> None:
        search, winner = self.search, self.plain
        for leader in self._candidates():
            if search.paper:
                winner = self._best([self.plain, leader], search.validation)
            elif self._compare(leader, search.validation).beats_noise():
                winner = leader
            leader.status = Status.WORSE if search.paper else Status.WITHIN_NOISE
        self.plain.status = Status.REPLACED
        winner.status = Status.CHOSEN
        search.winner = winner.number
        for version in search.versions:
            version.reasons = {}

    def _try(self, keys: list[str]) -> Requests:
        """Asks for the candidates' scores on these marks, and once they are in, drops the losers."""
        if requests := self._unscored(self._candidates(), keys):
            return requests
        for version in self._candidates():
            comparison = self._compare(version, keys)
            if comparison.failed_share > MOST_FAILED_SHARE:
                version.status = Status.UNREADABLE
            elif not self.search.paper and (comparison.gain() < 0 or comparison.runs_backwards()):
                version.status = Status.WORSE
        return []

    def _unscored(self, versions: list[Version], keys: list[str]) -> Requests:
        missing = [(version, key) for version in versions for key in keys if key not in version.scores]
        self.search.awaited = [(version.number, key) for version, key in missing]
        return [Score(key, version.guidance, self.examples[key].rollout) for version, key in missing]

    def _candidates(self) -> list[Version]:
        return [version for version in self.search.versions[1:] if version.status == Status.IN_PLAY]

    def _best(self, versions: list[Version], keys: list[str]) -> Version:
        calibrated = not self.search.paper
        return max(versions, key=lambda version: self._compare(version, keys).gain(calibrated=calibrated))

    def _compare(self, version: Version, keys: list[str]) -> Comparison:
        return Comparison(self.rubric, self.search, version, keys)
