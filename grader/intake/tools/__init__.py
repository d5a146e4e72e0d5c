"""Evaluation tools' result files. A new tool is a file in this folder and an entry in TOOLS."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from grader.intake.tables import Row, Table
from grader.intake.text import as_text
from grader.intake.tools.deepeval import DEEPEVAL
from grader.intake.tools.langsmith import LANGSMITH
from grader.intake.tools.promptfoo import PROMPTFOO
from grader.intake.tools.ragas import RAGAS
from grader.intake.tools.tool import SYSTEM

TOOLS = (PROMPTFOO, LANGSMITH, DEEPEVAL, RAGAS)


def recognised(table: Table) -> tuple[Table, str]:
    """The table under our column names, and the tool that wrote it; or as it is, with no tool."""
    tool = next((tool for tool in TOOLS if tool.wrote(table)), None)
    return (tool.converted(table), tool.name) if tool else (table, "")


def by_system(table: Table) -> list[Table]:
    """One table for each system whose answers it holds."""

    def rows_of(system: str) -> Iterator[Row]:
        return (row for row in table if as_text(row.cells.get(SYSTEM)) == system)

    # The tool's own order of its systems, where it gives one, since results arrive in any order.
    found = {as_text(row.cells.get(SYSTEM)): row.cells for row in table} if SYSTEM in table.columns else {}
    systems = sorted(found, key=lambda system: as_text(found[system].get("promptIdx")))
    if len(systems) < 2:
        return [table]
    return [replace(table, name=system, read_rows=partial(rows_of, system)) for system in systems]
