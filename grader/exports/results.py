"""Every item's result, as JSON Lines, CSV or XLSX."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.batches import pages
from grader.exports.errors import ExportError
from grader.exports.records import Record, Results, result_items
from grader.exports.sheets import SHEET_WRITERS, Cell
from grader.exports.snapshots import snapshot
from grader.exports.whole_files import whole_file
from grader.projects.models import Project
from predictions.json_codec import encode_json

FORMATS = ("jsonl", *SHEET_WRITERS)
TOTAL_FIELDS = ("score", "level", "mean", "low", "high", "priority", "mark", "error", "note")
CRITERION_FIELDS = ("score", "level", "mean", "mark")


def results_format(path: str | Path) -> str:
    """Worth calling before a long run, so that a mistyped name is refused at once."""
    path = Path(path)
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise ExportError(f"The results file's name must end in .jsonl, .csv or .xlsx: {path.name}")
    if path.is_dir() or not path.parent.is_dir():
        raise ExportError(f"{path} is not a file in a folder that exists.")
    return suffix


def write_results(project: Project, path: str | Path) -> int:
    """Returns how many items have no score."""
    file_format = results_format(path)
    with whole_file(Path(path)) as file, snapshot():
        results = Results(project)
        file.writelines(_chunks(results, file_format))
    return results.unscored


def stream_results(project: Project, file_format: str) -> Iterator[bytes]:
    with snapshot():
        yield from _chunks(Results(project), file_format)


def _chunks(results: Results, file_format: str) -> Iterator[bytes]:
    if file_format in SHEET_WRITERS:
        kept = _kept_columns(results.project)
        yield from SHEET_WRITERS[file_format](_header(results.project, kept), _rows(results, kept))
        return
    for items in pages(result_items(results.project)):
        yield b"".join(encode_json(record) + b"\n" for record in results.distributions(items))


def _kept_columns(project: Project) -> list[str]:
    names: dict[str, Any] = {}
    for items in pages(project.items.exclude(extra={}).only("project", "extra"), 5000):
        for item in items:
            names.update(item.extra)
    return list(names)


def _header(project: Project, kept: list[str]) -> list[str]:
    header = ["id", "name", *TOTAL_FIELDS, "flags"]
    header += [f"{name}.{field}" for name in project.rubric.names for field in CRITERION_FIELDS]
    header += ["sign"] * project.rubric.task_kind.mirrored
    for name in kept:
        while name.casefold() in map(str.casefold, header):
            name += " (kept)"
        header.append(name)
    return header


def _rows(results: Results, kept: list[str]) -> Iterator[list[Cell]]:
    names = results.project.rubric.names
    for items in pages(result_items(results.project)):
        for item, record in zip(items, results.summaries(items), strict=True):
            yield [
                item.key,
                item.name,
                *_cells(record, names),
                *(_cell(item.extra.get(name)) for name in kept),
            ]


def _cells(record: Record, names: list[str]) -> list[Cell]:
    cells = [*map(record.get, TOTAL_FIELDS), " ".join(record["flags"])]
    for name in names:
        cells += map(record["criteria"][name].get, CRITERION_FIELDS)
    return [*cells, record["sign"]] if "sign" in record else cells


def _cell(value: Any) -> Cell:
    if value is None or isinstance(value, str | float):
        return value
    # A spreadsheet keeps 15 digits of a number, which would change a long id.
    if isinstance(value, int) and not isinstance(value, bool):
        return value if abs(value) < 1e15 else str(value)
    return json.dumps(value, ensure_ascii=False)
