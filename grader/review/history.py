"""Marks as a record for people to read: who gave what, when, and what they could see."""

from dataclasses import dataclass

from grader.formatting import points
from grader.projects.models import Item, Mark
from grader.review.bulk import TOKEN_PREFIX
from grader.review.questions import Question

SOURCES = {
    Mark.Chosen.RANDOM: "in a random audit",
    Mark.Chosen.SUGGESTED: "on the marking page",
    Mark.Chosen.FLAGGED: "in the review queue",
    Mark.Chosen.PICKED: "on the item's own page",
}


@dataclass(frozen=True)
class Record:
    mark: Mark
    scores: list[tuple[str, str]]
    suggested: list[tuple[str, str]]

    @property
    def story(self) -> str:
        return story_of(self.mark)


def story_of(mark: Mark) -> str:
    if mark.chosen == Mark.Chosen.IMPORTED:
        return "Imported"
    if mark.token.startswith(TOKEN_PREFIX):
        return "Approved the suggestion in bulk"
    if mark.accepted:
        deed = "Approved unchanged"
    else:
        deed = "Marked blind" if mark.blind else "Marked with a suggestion or grade already seen,"
    return f"{deed} {SOURCES[Mark.Chosen(mark.chosen)]}"


def records_of(item: Item, questions: list[Question]) -> list[Record]:
    by_name = {question.criterion.name: question for question in questions}

    def named(mark: Mark, scores: dict[str, float]) -> list[tuple[str, str]]:
        # The steps of an earlier text, like the levels of an earlier rubric, are no longer known.
        known = [name for name in by_name if name in scores and mark.work_digest == item.digest]
        return [(name, by_name[name].label(scores[name])) for name in known] + [
            (name, points(score, 4)) for name, score in scores.items() if name not in known
        ]

    records = []
    for mark in item.marks.select_related("author", "suggestion").order_by("-pk"):
        shown = mark.suggestion.scores if hasattr(mark, "suggestion") and not mark.accepted else {}
        records.append(Record(mark, named(mark, mark.scores), named(mark, shown)))
    return records
