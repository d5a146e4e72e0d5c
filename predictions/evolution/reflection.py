"""The brief that shows the judge its worst errors, cut to fit its context, and the reading of its answer."""

import re
from collections.abc import Mapping

import numpy as np

from predictions.evolution.comparing import Comparison
from predictions.evolution.examples import Shown
from predictions.evolution.search import Search, Version
from predictions.prompts import SECTIONS_NOTE, describe_rubric, plain_number, section
from predictions.replies import storable, without_thinking
from predictions.rubric import TOLERANCE, Rubric

MOST_ERRORS = 30
# In characters. With less than this of an item, there is too little of it to learn from.
SMALLEST_EXCERPT = 900
SMALLEST_ROOM = 2_500
MAX_GUIDANCE_LENGTH = 4_000

OPENING = (
    "A judge scored work against the rubric below, and a person marked the same work. Find the causes that "
    "the judge's errors have in common, and write guidance that brings it closer to the person. "
    + SECTIONS_NOTE
)
CLOSING = (
    "## What to write\n"
    "Note the patterns briefly. Then write the whole new guidance, at most 300 words, between <new_guidance> "
    "and </new_guidance>. It replaces the present guidance and is read beside the rubric, so keep what works "
    "and do not repeat a failed attempt. Give general rules for scoring new work, with no names, quotations "
    "or item numbers, and nothing on the reply's format."
)
NEW_GUIDANCE = re.compile(r"</?new_guidance>", re.IGNORECASE)


def reflection_prompt(
    rubric: Rubric, examples: Mapping[str, Shown], search: Search, base: Version, sample: list[str]
) -> str | None:
    """At most `search.room` characters, or None when the judge made no error to learn from."""
    comparison = Comparison(rubric, search, base, search.training)
    sizes = comparison.item_errors()
    worst = [comparison.keys[row] for row in np.argsort(-sizes, kind="stable") if sizes[row] > TOLERANCE]
    if not worst:
        return None
    room = search.room - len(OPENING) - len(CLOSING)
    short_rubric = rubric.model_copy(update={"passage": _excerpt(rubric.passage, room // 10)})
    present = section("guidance", _excerpt(base.guidance, room // 8)) if base.guidance else "None."
    context = [
        OPENING,
        _excerpt(describe_rubric(short_rubric), room // 4),
        f"## Present guidance\n{present}",
        f"## Attempts so far\n{_history(rubric, search, base, sample, room // 8)}",
        f"## The pattern\n{_excerpt(_pattern(comparison), room // 8)}",
        "## The worst errors",
    ]
    left = search.room - len("\n\n".join([*context, CLOSING]))
    shown = worst[
        : min(MOST_ERRORS, max(left // (2 * SMALLEST_EXCERPT), min(left // SMALLEST_EXCERPT, 6), 1))
    ]
    errors = []
    for index, key in enumerate(shown):
        # What a short item leaves unused goes to those after it.
        errors.append(_error(rubric, examples[key], search, base, left // (len(shown) - index) - 2))
        left -= len(errors[-1]) + 2
    return "\n\n".join([*context, *errors, CLOSING])


def read_guidance(reply: str) -> str:
    """Small models leave out the tags; the validation marks will judge whatever they wrote instead."""
    parts = NEW_GUIDANCE.split(without_thinking(reply))
    guidance = storable(parts[-2] if len(parts) > 2 else parts[-1]).strip()
    if len(guidance) > MAX_GUIDANCE_LENGTH:
        kept = guidance[:MAX_GUIDANCE_LENGTH]
        return kept[: max(kept.rfind("."), kept.rfind("\n")) + 1].strip()
    return guidance


def _history(rubric: Rubric, search: Search, base: Version, sample: list[str], room: int) -> str:
    lines = []
    for version in search.versions:
        error = Comparison(rubric, search, version, sample).error()
        result = f"mean error {error.miss:.2f}" if error else "unreadable replies"
        if version is base or not version.guidance:
            lines.append(f"{'Present' if version is base else 'No'} guidance: {result}.")
        else:
            attempt = section("attempt", _excerpt(version.guidance, room // len(search.versions)))
            lines.append(f"Tried, with {result}:\n{attempt}")
    return "\n".join(lines)


def _pattern(comparison: Comparison) -> str:
    lines = []
    for name, judged, marks in zip(comparison.names, comparison.judged.T, comparison.marks.T, strict=True):
        judged, marks = judged[~np.isnan(marks)], marks[~np.isnan(marks)]
        if len(marks):
            lines.append(
                f"{name}: too high on {np.sum(judged > marks + TOLERANCE)} and too low on "
                f"{np.sum(judged < marks - TOLERANCE)} of {len(marks)}. Judge: {_spread(judged)}. "
                f"Person: {_spread(marks)}."
            )
    return "\n".join(lines)


def _spread(scores: np.ndarray) -> str:
    return f"mean {scores.mean():.2f}, SD {scores.std():.2f}, {scores.min():.3g} to {scores.max():.3g}"


def _error(rubric: Rubric, example: Shown, search: Search, version: Version, room: int) -> str:
    judged, marks = version.scores[example.key] or {}, search.marks[example.key]
    reasons = version.reasons.get(example.key, {})
    names = sorted(marks, key=lambda name: -abs(judged[name] - marks[name]))
    scores = "; ".join(
        f"{n}: judge {plain_number(judged[n])}, person {plain_number(marks[n])}" for n in names
    )
    heading = f"### {_excerpt(scores, room // 3)}"
    texts = {name: example.work[name] for name in rubric.task_kind.fields if example.work.get(name)}
    if names[0] in reasons:
        texts["judge_reason"] = reasons[names[0]]
    left = max(room - len(heading) - sum(len(section(name, "")) + 1 for name in texts), 0)
    answers = rubric.task_kind.answer_fields
    shares = {name: 4 if name in answers else 1 for name in texts}
    for name in sorted(texts, key=lambda name: len(texts[name]) / shares[name]):
        texts[name] = _excerpt(texts[name], left * shares[name] // sum(shares.values()))
        left -= len(texts[name])
        del shares[name]
    return "\n".join([heading, *(section(name, text) for name, text in texts.items() if text)])


def _excerpt(text: str, room: int) -> str:
    gap = " [...] "
    if len(text) <= room or room <= len(gap):
        return text[: max(room, 0)]
    tail = (room - len(gap)) // 3
    return text[: room - len(gap) - tail] + gap + text[len(text) - tail :]
