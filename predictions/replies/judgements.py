"""From a reply's JSON to a judgement: each score read from a named field, on its declared scale."""

import math
import re
from typing import Any

from predictions.judgement import Judgement
from predictions.kinds import Work
from predictions.prompts import CONCERN_FIELDS, plain_number
from predictions.replies.concerns import find_concern_evidence
from predictions.replies.extraction import ReplyError, objects_in, storable, without_thinking
from predictions.replies.quotes import find_quote, fold_text, is_quote
from predictions.rubric import TOLERANCE, Criterion, Rubric

MAX_REMARK_LENGTH = 4_000
MOST_LINES = 500
HOLDERS = ("criteria", "scores")
REASONS = ("reason", "reasoning", "explanation", "rationale")
_NUMBER = r"[-+]?(?:\d{1,9}(?:\.\d{1,20}|,\d{1,2})?|\.\d{1,20})"
WRITTEN_SCORE = re.compile(
    rf"(?P<score>{_NUMBER})(?: ?(?:/|out of) ?(?P<top>{_NUMBER}))?(?: points?)?(?: \([^\d()]*\))?"
)


def read_judgement(rubric: Rubric, work: Work, reply: str, rollout: int = 0) -> Judgement:
    """Reads the reply to `scoring_prompt(rubric, work, ..., rollout)`, or raises ReplyError."""
    kind = rubric.task_kind
    answer = _final_answer(rubric, work, reply)
    entries = _entries(rubric, answer)
    texts = [work.get(name, "") for name in kind.answer_fields]
    folded_texts = [fold_text(text) for text in texts]
    named = kind.named_scores(rubric)
    scores, reasons, quotes = {}, {}, {}
    for criterion in rubric.criteria:
        entry = entries.get(_key(criterion.name))
        entry = _keyed(entry) if isinstance(entry, dict) else {"score": entry}
        scores[criterion.name] = [_score(criterion, entry.get("score"), named)]
        comments = (_read_comment(entry.get(name), folded_texts) for name in REASONS)
        if reason := next(filter(None, comments), ""):
            reasons[criterion.name] = reason
        if quote := find_quote(_remark(entry.get("quote")), texts):
            quotes[criterion.name] = quote
    remarks = answer if kind.has_author else {}
    feedback = _read_comment(remarks.get("feedback"), folded_texts)
    concern, concern_quote = _read_concern(remarks.get("concern"), texts, folded_texts)
    said = Judgement(scores, reasons, quotes, feedback, concern, concern_quote)
    return kind.interpret(rubric, work, rollout, said)


def _final_answer(rubric: Rubric, work: Work, reply: str) -> dict[str, Any]:
    """The last object that holds scores: earlier ones are drafts."""
    if not reply.strip():
        raise ReplyError("The reply was empty.")
    telling = {*HOLDERS, "score", *map(_key, rubric.names)}
    for written, value in reversed(objects_in(reply)[-20:]):
        if any(written in text for text in work.values()) and written.endswith("}"):
            # The model is repeating the work, which may propose scores for itself.
            continue
        if value is None:
            raise ReplyError("The reply was cut short or was not valid JSON.")
        if telling & (answer := _keyed(value)).keys():
            return answer
    if labelled := _labelled_scores(telling, work, without_thinking(reply)):
        return labelled
    raise ReplyError("The reply held no scores.")


def _labelled_scores(labels: set[str], work: Work, prose: str) -> dict[str, Any]:
    """Whole lines such as "Score: 4/5", from a model that writes no JSON. They must not disagree."""
    found: dict[str, str] = {}
    texts = [_key(text.replace("*", "")) for text in work.values()]
    for line in prose.replace("*", "").splitlines()[-MOST_LINES:]:
        line = _key(line.lstrip("#- ")).removesuffix(".")
        label, _, score = (part.strip() for part in line.rpartition(":"))
        is_score = label in labels and WRITTEN_SCORE.fullmatch(score.replace("−", "-"))
        # The work may propose a score for itself, and the model may be repeating it.
        if is_score and not any(line in text for text in texts) and found.setdefault(label, score) != score:
            raise ReplyError("The reply gave two different scores for one thing.")
    return found


def _entries(rubric: Rubric, answer: dict[str, Any]) -> dict[str, Any]:
    """What was said of each criterion. Without a schema to hold them, models vary the nesting."""
    names = [_key(name) for name in rubric.names]
    for holder in HOLDERS:
        held = answer.get(holder)
        if isinstance(held, list):
            rows = [_keyed(row) for row in held if isinstance(row, dict)]
            held = {str(row.get("name", row.get("criterion"))): row for row in rows}
        if isinstance(held, dict) and (entries := _keyed(held)).keys() & names:
            return entries
    if len(names) == 1 and not isinstance(answer.get(names[0]), dict):
        return {names[0]: {**answer, "score": answer.get(names[0], answer.get("score"))}}
    return {name: answer.get(name) for name in names}


def _score(criterion: Criterion, value: Any, named: dict[str, float]) -> float:
    if value is None:
        raise ReplyError(f"The reply gave no score for “{criterion.name}”.")
    if isinstance(value, str):
        value = _written_score(criterion, _key(value).replace("−", "-"), named)
    if not isinstance(value, float) or not math.isfinite(value):
        raise ReplyError(f"The reply's score for “{criterion.name}” was not a number on its scale.")
    if not criterion.min - TOLERANCE <= value <= criterion.max + TOLERANCE:
        scale = f"{plain_number(criterion.min)} to {plain_number(criterion.max)}"
        raise ReplyError(f"The reply scored “{criterion.name}” {value:g}, outside {scale}.")
    return min(max(value, criterion.min), criterion.max)


def _written_score(criterion: Criterion, text: str, named: dict[str, float]) -> float | None:
    if not (written := WRITTEN_SCORE.fullmatch(text)):
        return {**named, **{_key(level.name): level.points for level in criterion.levels}}.get(text)
    if written["top"] and float(written["top"].replace(",", ".")) != criterion.max:
        return None
    return float(written["score"].replace(",", "."))


def _read_comment(value: Any, folded_texts: list[str]) -> str:
    """Empty for the "..." of the reply's template, and for a passage copied from the work."""
    comment = _remark(value)
    return comment if any(map(str.isalnum, comment)) and not is_quote(comment, folded_texts) else ""


def _read_concern(value: Any, texts: list[str], folded_texts: list[str]) -> tuple[str, str]:
    """The judge's reason and the passage that supports it. Both are empty without such a passage."""
    given = _keyed(value) if isinstance(value, dict) else {"reason": value}
    fields = {name: _remark(given.get(name)) for name in CONCERN_FIELDS}
    quote = find_concern_evidence(fields, texts)
    return (_read_comment(fields["reason"], folded_texts) or quote, quote) if quote else ("", "")


def _remark(value: Any) -> str:
    return storable(value.strip()[:MAX_REMARK_LENGTH]) if isinstance(value, str) else ""


def _keyed(mapping: dict[str, Any]) -> dict[str, Any]:
    return {_key(name): value for name, value in mapping.items()}


def _key(name: str) -> str:
    return name.strip().casefold()
