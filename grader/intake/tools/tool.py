"""What the readers of evaluation tools' results share."""

import ast
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from grader.intake import limits
from grader.intake.tables import Row, Table
from grader.intake.tables.table import check_width

Cells = dict[str, Any]
# Names the system that gave a row's answer, in a file that holds several.
SYSTEM = "system"
# The names that people give their own variables, in order of preference.
QUESTIONS = ("question", "query", "input", "user_input", "prompt", "text", "message", "messages")
ANSWERS = ("answer", "output", "response", "result", "content", "text", "generation", "messages")
REFERENCES = ("reference", "expected", "expected_output", "expected_answer", "ground_truth")
CONTEXTS = ("context", "contexts", "retrieved_contexts", "documents", "docs")


@dataclass(frozen=True)
class Tool:
    name: str
    wrote: Callable[[Table], bool]
    # One of its rows as ours: id, question, text, reference, context, metric.<name> and any others.
    convert: Callable[[Cells], list[Cells]]

    def converted(self, table: Table) -> Table:
        def read_rows() -> Iterator[Row]:
            return (Row(row.number, cells) for row in table for cells in self.convert(dict(row.cells)))

        columns: Cells = {}
        for row in read_rows():
            columns.update(row.cells)
            check_width(table.name, len(columns))
        return Table(table.name, list(columns), read_rows, table.row_word)


def under(cells: Cells, prefix: str) -> Cells:
    """Takes out the cells below one nested object, without their prefix."""
    return {name.removeprefix(prefix): cells.pop(name) for name in list(cells) if name.startswith(prefix)}


def take(cells: Cells, names: tuple[str, ...]) -> Any:
    present = {name.casefold(): name for name in cells}
    return next((cells.pop(present[name]) for name in names if name in present), None)


def take_main(cells: Cells, names: tuple[str, ...]) -> Any:
    """By a usual name, or else the only one there is. Of a chat, the last message."""
    value = take(cells, names)
    if value is None and len(cells) == 1:
        value = cells.popitem()[1]
    if isinstance(value, list) and value and isinstance(value[-1], dict) and "content" in value[-1]:
        return value[-1]["content"]
    return value


def structured(cell: Any) -> Any:
    """A list or object that was written into one CSV cell, as JSON or as Python prints it."""
    if not isinstance(cell, str) or cell[:1] not in ("[", "{") or len(cell) > limits.TEXT_CHARACTERS:
        return cell
    for parse in (json.loads, ast.literal_eval):
        try:
            return json.loads(json.dumps(parse(cell)))
        except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
            continue
    return cell


def passages(cell: Any) -> Any:
    """Retrieved documents are often objects, with the text under one key."""
    found = structured(cell)
    if not isinstance(found, list):
        return cell
    return [part.get("page_content", part) if isinstance(part, dict) else part for part in found]


def ours(cells: Cells, **fields: Any) -> Cells:
    """Our fields first, then the rest. A missing answer is kept, since it is that system's failure."""
    found = {name: value for name, value in fields.items() if value is not None or name == "text"}
    return found | {name: value for name, value in cells.items() if name not in found}
