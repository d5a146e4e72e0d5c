"""Rubrics from a TOML file, Canvas's CSV, a spreadsheet or a pasted table."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from grader.intake import limits
from grader.intake.errors import IntakeError, quoted
from grader.intake.rubrics import canvas, grid
from grader.intake.tables import delimited, workbook
from grader.intake.text import as_text, clean, decode
from predictions.rubric import Rubric, RubricError

UNTITLED = "Rubric"
MAX_ROWS, MAX_COLUMNS = 2000, 200
_RULE = re.compile(r"[\s|:-]*")


def read_rubrics(path: Path) -> list[Rubric]:
    """Only Canvas's file can hold more than one."""
    limits.check_file(path, limits.RUBRIC_BYTES)
    if path.suffix.lower() == ".xlsx":
        return _from_rows(workbook.sheet_rows(path.name, workbook.main_sheet(path, ["criteria"])), path.stem)
    if path.suffix.lower() in (".docx", ".pdf", ".odt", ".doc"):
        raise IntakeError(f"Open {path.name}, copy the rubric's table and paste it on the rubric page.")
    text = decode(path.read_bytes())
    return [_from_toml(text)] if path.suffix.lower() == ".toml" else parse_rubrics(text, path.stem)


def read_rubric(path: Path) -> Rubric:
    first, *others = read_rubrics(path)
    if others:
        titles = ", ".join(quoted(rubric.title) for rubric in [first, *others[:5]])
        raise IntakeError(f"{path.name} holds several rubrics ({titles}). Keep the rows of one.")
    return first


def parse_rubrics(text: str, title: str = UNTITLED) -> list[Rubric]:
    """Pasted text: cells separated by tabs, a Markdown table, CSV or TOML."""
    limits.check_size("The rubric", len(text), limits.RUBRIC_BYTES)
    if "[[criteria]]" in text:
        return [_from_toml(text)]
    lines = re.split(r"\r\n|\r|\n", text)
    if "\t" not in text and sum("|" in line for line in lines) > len(list(filter(None, lines))) / 2:
        rows = [_markdown_cells(line) for line in lines if not _RULE.fullmatch(line)]
        return _from_rows(rows, title)
    try:
        tabbed = sum("\t" in line for line in lines) > 1
        separator = "\t" if tabbed else delimited.detect_separator(text[: delimited.SAMPLE_CHARACTERS])
        cells = csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True)
        return _from_rows(cells, title)
    except csv.Error:
        raise IntakeError(f"No table was found. {grid.SHAPE}") from None


def _from_toml(text: str) -> Rubric:
    lines = clean(text).split("\n")
    if lines[0].startswith("```") and lines[-1] == "```":
        lines = ["", *lines[1:-1]]
    try:
        return Rubric.from_toml("\n".join(lines))
    except RubricError as error:
        raise IntakeError(str(error)) from None


def _markdown_cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
    return [
        re.sub(r"<br ?/?>", "\n", cell.replace("**", "").replace("\\|", "|")).lstrip("# ") for cell in cells
    ]


def _from_rows(source: Iterable[Iterable[Any]], title: str) -> list[Rubric]:
    rows = [[as_text(cell) for cell in islice(row, MAX_COLUMNS + 1)] for row in islice(source, MAX_ROWS + 1)]
    rows = [[] if row[:1] and row[0].startswith("```") else row for row in rows]
    if len(rows) > MAX_ROWS or any(len(row) > MAX_COLUMNS for row in rows):
        raise IntakeError(f"A rubric's table can have at most {MAX_ROWS:,} rows and {MAX_COLUMNS} columns.")
    header_at = canvas.header_position(rows)
    return [grid.parse(rows, title)] if header_at is None else canvas.parse(rows, header_at, title)
