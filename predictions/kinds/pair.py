"""Two answers to one question. Positive means that A is better."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from predictions.judgement import Judgement
from predictions.kinds.base import Kind, Work

if TYPE_CHECKING:
    from predictions.rubric import Rubric

SIDE = re.compile(r"(?<=\b[Aa]nswer[ _])[AB]\b|(?<=\banswer_)[ab]\b")
OTHER_SIDE = str.maketrans("ABab", "BAba")


class Pair(Kind):
    name = "pair"
    label = "Compare two answers"
    instruction = (
        "Compare the two answers on each criterion of the rubric. A positive score means that Answer A "
        "(answer_a) is better, a negative score that Answer B (answer_b) is better, and 0 that they are "
        "equal; the further from 0, the larger the difference. Their order and length are no reason to "
        'prefer one. Always call them "Answer A" and "Answer B" in full.'
    )
    quote_hint = "a few consecutive words, copied exactly from one answer, that best show the difference"
    answer_fields = ("answer_a", "answer_b")
    mirrored = True
    has_author = False

    def settled(self, rubric: Rubric, work: Work) -> Judgement | None:
        if work["answer_a"].strip() != work["answer_b"].strip():
            return None
        return Judgement(
            scores={name: [0.0] for name in rubric.names},
            reasons=dict.fromkeys(rubric.names, "The two answers are identical."),
        )

    def shown(self, work: Work, rollout: int) -> Work:
        if rollout % 2 == 0:
            return work
        return {**work, "answer_a": work["answer_b"], "answer_b": work["answer_a"]}

    def interpret(self, rubric: Rubric, work: Work, rollout: int, said: Judgement) -> Judgement:
        if rollout % 2 == 0:
            return said
        return replace(
            said,
            # Subtracting keeps a tie from becoming -0.0.
            scores={name: [0 - score for score in scores] for name, scores in said.scores.items()},
            reasons={name: _swap_sides(reason) for name, reason in said.reasons.items()},
        )


def _swap_sides(reason: str) -> str:
    return SIDE.sub(lambda side: side[0].translate(OTHER_SIDE), reason)
