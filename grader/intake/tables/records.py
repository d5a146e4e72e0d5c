"""JSON and JSON Lines. Nested objects become columns with dotted names."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from grader.intake import limits
from grader.intake.errors import IntakeError, quoted
from grader.intake.tables.table import Row, Table, check_width
from grader.intake.text import clean, open_text

# A larger list is streamed, by a stricter parser that refuses NaN.
WHOLE_FILE_BYTES = 30 * limits.MB
# Where evaluation tools and APIs put their rows.
LIST_KEYS = ("testRunData", "testCases", "test_results", "results", "items", "rows", "data", "examples")

Numbered = Iterable[tuple[int, Any]]


def read(path: Path, expected: Collection[str]) -> Table:
    """Either layout under either suffix, since pandas writes lines to .json and people rename files."""
    with open_text(path) as text:
        encoding = text.encoding  # type: ignore[attr-defined]
        lines = (line.strip() for line in iter(partial(text.readline, WHOLE_FILE_BYTES), ""))
        filled = filter(None, lines)
        first, second = next(filled, ""), next(filled, "")
    if not first:
        raise IntakeError(f"{path.name} is empty.")
    if first.startswith("{") and first.endswith(("}", "},")) and second.startswith("{"):
        return table_from_records(path.name, partial(_lines, path, encoding), "Line")
    if first.startswith("[") and path.stat().st_size > WHOLE_FILE_BYTES:
        return table_from_records(path.name, partial(_streamed_list, path))
    limits.check_size(f"As one JSON object, {path.name}", path.stat().st_size, limits.JSON_OBJECT_BYTES)
    with open_text(path, encoding) as text:
        records = _find_list(_parse(path.name, text.read()))
    return table_from_records(path.name, lambda: enumerate(records, 1))


def table_from_records(name: str, read_records: Callable[[], Numbered], row_word: str = "Record") -> Table:
    def read_rows() -> Iterator[Row]:
        for number, record in read_records():
            place = f"{name}, {row_word.lower()} {number}"
            if not isinstance(record, dict):
                raise IntakeError(f'{place}: expected an object such as {{"id": 1, "text": "…"}}.')
            yield Row(number, flatten(place, record))

    # A record may leave out any key, so only the whole file tells the columns.
    columns: dict[str, Any] = {}
    for row in Table(name, [], read_rows):
        columns.update(row.cells)
        check_width(name, len(columns))
    return Table(name, list(columns), read_rows, row_word)


def flatten(place: str, record: dict[str, Any], prefix: str = "", depth: int = 1) -> dict[str, Any]:
    cells = {}
    for key, value in record.items():
        column = prefix + (key.strip() if key.isascii() and key.isprintable() else clean(key))
        if isinstance(value, dict):
            _check_depth(place, [], depth + 1)
            cells.update(flatten(place, value, f"{column}.", depth + 1))
        else:
            if isinstance(value, list):
                _check_depth(place, value, depth + 1)
            cells[column] = value
    return cells


def _check_depth(place: str, values: Iterable[Any], depth: int) -> None:
    if depth > limits.JSON_DEPTH:
        raise IntakeError(f"{place}: nested deeper than the limit of {limits.JSON_DEPTH} levels.")
    for value in values:
        if isinstance(value, dict | list):
            _check_depth(place, value.values() if isinstance(value, dict) else value, depth + 1)


def _parse(name: str, text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        near = quoted(text[max(error.pos - 10, 0) : error.pos + 20])
        cause = error.msg.removesuffix(" at")
        raise IntakeError(f"{name}, {place}: not valid JSON near {near}. {cause}.") from None
    except RecursionError:
        raise IntakeError(f"{name}: nested deeper than the limit of {limits.JSON_DEPTH} levels.") from None
    except ValueError:
        raise IntakeError(f"{name}: a number has too many digits.") from None


def _lines(path: Path, encoding: str) -> Numbered:
    with open_text(path, encoding) as text:
        for number, line in enumerate(text, 1):
            if not line.isspace():
                yield number, _parse(path.name, line.rstrip(), number)


def _streamed_list(path: Path) -> Numbered:
    import ijson

    number = 0
    with path.open("rb") as stream:
        stream.seek(max(stream.read(100).find(b"["), 0))
        try:
            for number, record in enumerate(ijson.items(stream, "item", use_float=True), 1):
                yield number, record
        except ijson.JSONError:
            raise IntakeError(f"{path.name}: not valid JSON after record {number:,}.") from None


def _find_list(data: Any) -> list[Any]:
    if not isinstance(data, dict):
        return data if isinstance(data, list) else [data]
    for key in LIST_KEYS:
        if isinstance(data.get(key), dict | list):
            return _find_list(data[key])
    lists = [value for value in data.values() if isinstance(value, list) and value]
    if len(lists) == 1 and isinstance(lists[0][0], dict) and "text" not in data:
        return lists[0]
    return [data]
