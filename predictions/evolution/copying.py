"""Keeps students' words out of guidance, which every later call carries and other projects may reuse."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from predictions.kinds import Work
from predictions.prompts import describe_rubric
from predictions.reading.prose import WORD
from predictions.rubric import Rubric

# So many words in a row are a copy. Between quotation marks, fewer are.
RUN = 5
QUOTED_RUN = 3
# A name or number that more works than this hold belongs to the subject, not to a student.
MOST_OWNERS = 2

SENTENCE = re.compile(r".+?(?:(?<!\d)[.!?][\"'”’)]* +|[。！？]|\n+|\Z)", re.DOTALL)
QUOTED = re.compile(r"[\"“«]([^\"“”«»\n]+)[\"”»]|(?<!\w)['‘]([^\n]+?)['’](?!\w)")
# A capitalised word inside a sentence, a long number, or an email address.
PARTICULAR = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ][a-zß-ÿ]{2,}\b|\b\d{5,}\b|(?<![\w.])[\w.]+@\w[\w.]*\w")


def without_copied_words(guidance: str, works: Sequence[Work], rubric: Rubric) -> tuple[str, int]:
    """The guidance less each sentence that repeats a work, and how many those were."""
    answers = ["\n".join(work.get(name, "") for name in rubric.task_kind.answer_fields) for work in works]
    public = _words(describe_rubric(rubric))
    sentences = SENTENCE.findall(guidance)
    sources = _Sources(answers, public)
    count = len(sentences)
    # Taking a sentence out joins its neighbours, which could make a new run.
    while copied := sources.copied(sentences):
        sentences = [_ending(text) if row in copied else text for row, text in enumerate(sentences)]
        sentences = [text for text in sentences if text]
    kept = sum(1 for text in sentences if text.strip())
    return re.sub(r"\n{3,}", "\n\n", "".join(sentences)).strip(), count - kept


class _Sources:
    def __init__(self, answers: list[str], public: list[str]) -> None:
        self.written = " | ".join(f" {' '.join(_words(answer))} " for answer in answers)
        self.public = f" {' '.join(public)} "
        owners = Counter(word for answer in answers for word in set(PARTICULAR.findall(answer)))
        ordinary = {word for answer in answers for word in WORD.findall(answer) if word.islower()}
        self.particulars = {
            word
            for word, count in owners.items()
            if count <= MOST_OWNERS and word.lower() not in ordinary and word.casefold() not in public
        }

    def copied(self, sentences: list[str]) -> set[int]:
        placed = [(row, word) for row, text in enumerate(sentences) for word in _words(text)]
        rows = {row for row, text in enumerate(sentences) if self._names_or_quotes(text)}
        for start in range(len(placed) - RUN + 1):
            run = placed[start : start + RUN]
            if self._holds([word for _, word in run]):
                rows.update(row for row, _ in run)
        return rows

    def _names_or_quotes(self, sentence: str) -> bool:
        if self.particulars.intersection(WORD.findall(sentence) + PARTICULAR.findall(sentence)):
            return True
        return any(len(words) >= QUOTED_RUN and self._holds(words) for words in _quotations(sentence))

    def _holds(self, words: list[str]) -> bool:
        phrase = f" {' '.join(words)} "
        return phrase in self.written and phrase not in self.public


def _quotations(sentence: str) -> Iterator[list[str]]:
    return (_words(double or single) for double, single in QUOTED.findall(sentence))


def _words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def _ending(sentence: str) -> str:
    return "\n" if sentence.endswith("\n") else ""
