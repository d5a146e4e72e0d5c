"""The audit as a sheet to fill in. Its two answers are in an order that hides which system gave which."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from grader.intake import numbers
from grader.intake.errors import Problems, quoted
from grader.intake.tables import read_table
from grader.intake.text import as_text
from grader.projects.marks import add_marks, undo_mark
from grader.projects.models import Audit, Item, Mark, Project
from grader.reports.audits import (
    AuditError,
    draw_order,
    draw_verdict_audit,
    is_outgrown,
    marks_in,
    ticket,
    verdict_audits,
)
from predictions.kinds.base import BACKGROUND_FIELDS
from predictions.rubric import Criterion, Rubric

RATER = "the audit sheet"
CHECK = "audit_check"
# The sizes of the draw and of its extensions, then which pair this is.
CHECK_FORM = re.compile(r"n(\d{1,4}(?:\+\d{1,4}){0,20})-([0-9a-f]{12})")
ANSWERS = ("answer_a", "answer_b")


@dataclass(frozen=True)
class Sheet:
    name: str
    sizes: list[int]
    # By pair, as the sheet has them: positive means that answer 1 is better.
    labels: dict[str, dict[str, float]]
    places: dict[str, str]

    @property
    def checks(self) -> set[str]:
        return {_check(self.sizes, code) for code in self.labels}


def sheet_rows(project: Project) -> tuple[list[str], list[list[str | float | None]]]:
    """The header and the rows, with the labels given so far."""
    audits, names = verdict_audits(project), project.rubric.names
    marks, sizes = marks_in(project, audits), [audit.plan["size"] for audit in audits]
    items = [
        item for audit in audits for item in sorted(audit.items.filter(state=Item.State.READY), key=ticket)
    ]
    background = [field for field in BACKGROUND_FIELDS if any(item.work.get(field) for item in items)]
    rows: list[list[str | float | None]] = []
    for item in items:
        sign = _sign(item)
        given = _signed(marks[item.pk].scores, sign) if item.pk in marks else {}
        texts = [item.work.get(field, "") for field in (*background, *ANSWERS[::sign])]
        rows.append([item.key, *texts, *(given.get(name) for name in names), _check(sizes, _code(item))])
    return ["id", *background, "answer_1", "answer_2", *names, CHECK], rows


def read_sheet(path: Path, rubric: Rubric) -> Sheet:
    table = read_table(path, expected=(CHECK, *rubric.names))
    columns = {name: table.find(name) for name in (CHECK, *rubric.names)}
    if missing := [name for name, column in columns.items() if column is None]:
        raise AuditError(
            f"{table.name} has no “{missing[0]}” column. Fill in the sheet that --draw-audit writes: "
            "labels on pairs chosen any other way cannot correct the judge."
        )
    problems, sheet, draws = Problems(table.name), Sheet(table.name, [], {}, {}), set()
    for row in table:
        cells = {name: row.cells.get(column or "") for name, column in columns.items()}
        check = CHECK_FORM.fullmatch(as_text(cells[CHECK]).strip().lower())
        if check is None or check[2] in sheet.labels:
            problems.add(
                table.place(row), f"its “{CHECK}” is {'repeated' if check else 'not as it was drawn'}."
            )
            continue
        draws.add(check[1])
        sheet.places[check[2]], sheet.labels[check[2]] = table.place(row), {}
        for criterion in rubric.criteria:
            try:
                if (score := _label(cells[criterion.name], criterion)) is not None:
                    sheet.labels[check[2]][criterion.name] = score
            except numbers.CellError as error:
                problems.add(f"{table.place(row)}, {criterion.name}", str(error))
    problems.raise_any()
    if len(draws) != 1:
        raise AuditError(f"{table.name} {'mixes rows from different draws' if draws else 'has no rows'}.")
    sheet.sizes.extend(map(int, draws.pop().split("+")))
    return sheet


@transaction.atomic
def take_sheet(project: Project, sheet: Sheet) -> None:
    """Stores its labels, all or none. The draw depends only on the pairs, so any machine can repeat it."""
    unclaimed = set(sheet.labels)
    _drop_unlabelled_draw(project, sheet.sizes)
    for place, size in enumerate(sheet.sizes):
        audits = verdict_audits(project)
        audit = audits[place] if place < len(audits) else draw_verdict_audit(project, size)
        if audit.plan["size"] != size:
            raise AuditError(
                f"{sheet.name} is from a draw of {size}, but this audit drew {audit.plan['size']}."
            )
        items = {_code(item): item for item in audit.items.all()}
        unclaimed -= items.keys()
        _store(project, audit, {item: sheet.labels.get(code, {}) for code, item in items.items()})
    if unclaimed:
        first = next(place for code, place in sheet.places.items() if code in unclaimed)
        raise AuditError(
            f"{sheet.name} was not drawn from these answers: {len(unclaimed):,} of its rows are not in their "
            f"draw, the first being {first.lower()}. Draw a new audit whenever the answers change."
        )


@transaction.atomic
def grow_audit(project: Project, total: int) -> None:
    """Draws whatever brings the audit to `total` pairs, so that asking again draws nothing more."""
    total = min(total, len(draw_order(project)))
    _drop_unlabelled_draw(project, [total])
    drawn = sum(audit.plan["size"] for audit in verdict_audits(project))
    if total < drawn:
        raise AuditError(f"An audit of {drawn} is already being labelled, and its size cannot be cut.")
    if total > drawn or not drawn:
        draw_verdict_audit(project, total - drawn)


def _drop_unlabelled_draw(project: Project, sizes: Sequence[int]) -> None:
    """One that nobody has begun binds no one, and one drawn from other pairs stands for nothing."""
    audits = verdict_audits(project)
    if not audits:
        return
    order, first = draw_order(project), audits[0]
    is_repeatable = set(first.items.values_list("pk", flat=True)) == set(order[: first.plan["size"]])
    is_unwanted = (first.plan["size"] != sizes[0] or not is_repeatable) and not marks_in(project, audits)
    if is_unwanted or is_outgrown(first, order):
        project.audits.filter(purpose=Audit.Purpose.VERDICT).delete()


def _store(project: Project, audit: Audit, labels: dict[Item, dict[str, float]]) -> None:
    """The sheet has the last word on the labels that came from it. One given in the browser stands."""
    stored, new = marks_in(project, [audit]), []
    for item, given in labels.items():
        scores, earlier = _signed(given, _sign(item)), stored.get(item.pk)
        if earlier and (earlier.rater != RATER or earlier.scores == scores):
            continue
        if earlier:
            undo_mark(project, earlier)
        if project.rubric.total(scores) is not None:
            is_second = item.grade_id not in (None, earlier and earlier.pk)
            chosen = Mark.Chosen.RANDOM
            new.append(
                Mark(
                    item=item, scores=scores, rater=RATER, chosen=chosen, blind=True, second_opinion=is_second
                )
            )
    if new:
        add_marks(project, new)


def _label(cell: object, criterion: Criterion) -> float | None:
    """Only a number will do: levels are named for A and B, which say nothing about answers 1 and 2."""
    text = as_text(cell)
    if numbers.number(text) is None and text.casefold() not in numbers.BLANKS:
        raise numbers.CellError(f"write {quoted(text)} as a number, positive if answer 1 is better.")
    return numbers.mark(cell, criterion)


def _check(sizes: Sequence[int], code: str) -> str:
    return f"n{'+'.join(map(str, sizes))}-{code}"


def _code(item: Item) -> str:
    # Hashed again because the drawn tickets are the lowest, and so begin alike.
    return hashlib.sha256(ticket(item).encode()).hexdigest()[:12]


def _sign(item: Item) -> int:
    """1 where A is answer 1. A coin decides which text comes first, whichever file it came from."""
    a, b = (item.work.get(side, "") for side in ANSWERS)
    return 1 if (a <= b) == (int(ticket(item)[-1], 16) % 2 == 0) else -1


def _signed(scores: dict[str, float], sign: int) -> dict[str, float]:
    return {name: sign * score + 0.0 for name, score in scores.items()}
