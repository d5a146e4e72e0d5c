"""What one kind of task has to say about itself."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from predictions.judgement import Judgement

if TYPE_CHECKING:
    from predictions.rubric import Rubric

# An item's texts by field name: the kind's answer fields, and any of BACKGROUND_FIELDS.
Work = Mapping[str, str]

BACKGROUND_FIELDS = ("question", "reference", "context")


class Kind:
    name: str
    label: str
    # What a judge is told to do, and what it is told to quote.
    instruction: str
    quote_hint = "a few consecutive words, copied exactly from the work, that best support the score"
    answer_fields: tuple[str, ...] = ("text",)
    # Swapping the answers negates the score.
    mirrored = False
    # A person wrote the work, so the judge gives them feedback and watches for their welfare.
    has_author = True
    # The works share a subject, and any part of one can be scored without the rest.
    is_prose = False

    @property
    def fields(self) -> tuple[str, ...]:
        return BACKGROUND_FIELDS + self.answer_fields

    def settled(self, rubric: Rubric, work: Work) -> Judgement | None:
        """The judgement, when it is plain without asking a judge."""
        return None

    def shown(self, work: Work, rollout: int) -> Work:
        """The work as the judge sees it on this rollout."""
        return work

    def interpret(self, rubric: Rubric, work: Work, rollout: int, said: Judgement) -> Judgement:
        """Turns what the judge said of the shown work into a judgement of the item."""
        return said

    def named_scores(self, rubric: Rubric) -> dict[str, float]:
        """Words that a judge may give in place of a number, beside the rubric's level names."""
        return {}
