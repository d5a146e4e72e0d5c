"""Taking names out of what a model sees."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from grader.intake.names.finding import TEACHER, WORD, announced, parts_of, plain
from grader.intake.names.words import ORDINARY
from predictions.kinds import Work
from predictions.kinds.base import BACKGROUND_FIELDS

PLACEHOLDER = "[name]"
PLACEHOLDERS = re.compile(r"(\[(?:name|email|id)\])")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_BETWEEN_PARTS = re.compile(r",? ?|['’_-]| [^\W\d_]\.? |\. ")
_SENTENCE_END = tuple('.!?"“\n')
_LOWER_WORDS = {code: chr(code).lower() if chr(code).isalpha() else " " for code in range(128)}
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}")


class ClassNames:
    """Everyone's names, since students write about each other too."""

    def __init__(
        self, names: Iterable[str], task_text: str = "", authored: Sequence[str] = ("text",)
    ) -> None:
        # The fields that a student wrote, and so may have signed.
        self.authored = authored
        self.parts: set[str] = set()
        self.pairs: set[tuple[str, str]] = set()
        self.unspaced: set[str] = set()
        for name in names:
            parts = parts_of(name)
            self.parts.update(parts)
            self.pairs.update(_neighbours(parts))
            if _UNSPACED.fullmatch(name.replace(" ", "")):
                self.unspaced.add(name.replace(" ", ""))
        # A classmate called Juliet must not cost everyone their essay on the play.
        self.task_words = set(parts_of(task_text))

    def remove(
        self, work: Work, own: Sequence[str], identity: Mapping[str, str], kept: Sequence[str] = ()
    ) -> Work:
        text = "\n\n".join(work.get(field, "") for field in self.authored)
        own = [*filter(None, own), *announced(text), *TEACHER.findall(text[:300])]
        if not (own or self.parts or identity):
            return work
        background = " ".join(work.get(field, "") for field in BACKGROUND_FIELDS)
        author = _Author(own, background, kept)
        numbers = [value for key, value in identity.items() if key != "platform" and _is_telling(value)]
        return {field: self._without(part, author, numbers) for field, part in work.items()}

    def _without(self, text: str, author: _Author, numbers: list[str]) -> str:
        if "@" in text:
            text = _EMAIL.sub("[email]", text)
        for number in numbers:
            if number in text:
                text = re.sub(rf"\b{re.escape(number)}\b", "[id]", text)
        if not text.isascii():
            text = _UNSPACED.sub(lambda run: self._without_unspaced(run[0], author), text)
        pieces: list[str] = []
        end = 0
        for start, stop in self._spans(text, author):
            if not (pieces and _BETWEEN_PARTS.fullmatch(text, end, start)):
                pieces += [text[end:start], PLACEHOLDER]
            end = stop
        return "".join([*pieces, text[end:]])

    def _without_unspaced(self, run: str, author: _Author) -> str:
        """Chinese, Japanese and Korean names stand in their sentences with nothing to mark their ends."""
        if not (self.unspaced or author.unspaced):
            return run
        pieces = {run[at : at + size] for size in range(2, 7) for at in range(len(run) - size + 1)}
        for name in sorted(pieces & self.unspaced | pieces & author.unspaced, key=lambda n: (-len(n), n)):
            run = run.replace(name, PLACEHOLDER)
        return run

    def _spans(self, text: str, author: _Author) -> list[tuple[int, int]]:
        if text.isascii():
            # Most texts hold no name, and this tells so in a fraction of the time.
            words = set(text.translate(_LOWER_WORDS).split())
            if words.isdisjoint(self.parts) and words.isdisjoint(author.parts):
                return []
        suspects = {
            word
            for word in set(WORD.findall(text))
            if ((key := plain(word)) in self.parts or key in author.parts) and key not in author.kept
        }
        found = sorted((start, word) for word in suspects for start in _places(text, word))
        spans = {(at, at + len(word)) for at, word in found if self._is_name(word, text, at, author)}
        for (at, word), (next_at, following) in pairwise(found):
            pair = (plain(word), plain(following))
            # "will do" is no name, even in a class with Will Do.
            everyday = ORDINARY.issuperset(pair) and not (word[0].isupper() and following[0].isupper())
            together = _BETWEEN_PARTS.fullmatch(text, at + len(word), next_at)
            if together and not everyday and (pair in self.pairs or pair in author.pairs):
                spans |= {(at, at + len(word)), (next_at, next_at + len(following))}
        return sorted(spans)

    def _is_name(self, word: str, text: str, at: int, author: _Author) -> bool:
        key, capital = plain(word), not word[0].islower()
        if len(key) < 2:
            return False
        if key not in author.parts:
            expected = key in ORDINARY or key in self.task_words or author.was_given(key)
            return capital and len(key) > 2 and not expected
        if key not in ORDINARY:
            return capital or len(key) > 3
        before, after = text[max(at - 3, 0) : at].rstrip(" "), text[at + len(word) : at + len(word) + 1]
        opens_sentence = (not before or before.endswith(_SENTENCE_END)) and after in (" ", ",")
        return capital and not opens_sentence


class _Author:
    def __init__(self, names: Sequence[str], background: str, kept: Sequence[str]) -> None:
        split = [parts_of(name) for name in names]
        self.parts = {part for parts in split for part in parts}
        self.parts |= {a + b for parts in split for a, b in _neighbours(parts)} - ORDINARY
        self.pairs = {pair for parts in split for pair in _neighbours(parts)}
        self.unspaced = {
            name.replace(" ", "") for name in names if _UNSPACED.fullmatch(name.replace(" ", ""))
        }
        self.kept = set(parts_of(" ".join(kept)))
        self.background = background.casefold()

    def was_given(self, key: str) -> bool:
        return key in self.background and bool(_places(self.background, key))


def _neighbours(parts: list[str]) -> list[tuple[str, str]]:
    pairs = [*pairwise(parts), (parts[0], parts[-1])] if len(parts) > 1 else []
    return pairs + [(b, a) for a, b in pairs]


def _places(text: str, word: str) -> list[int]:
    places, at = [], text.find(word)
    while at >= 0:
        if not (text[at - 1 : at].isalpha() or text[at + len(word) : at + len(word) + 1].isalpha()):
            places.append(at)
        at = text.find(word, at + len(word))
    return places


def _is_telling(value: str) -> bool:
    """A short id could as well be a year or a result."""
    return len(value) > 4 and value.casefold() not in ORDINARY
