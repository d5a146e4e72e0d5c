"""promptfoo: results as JSON, JSON Lines or CSV, and test files that carry their output."""

import re
from typing import Any

from grader.intake.tables import Table
from grader.intake.text import as_text
from grader.intake.tools.tool import (
    CONTEXTS,
    QUESTIONS,
    REFERENCES,
    SYSTEM,
    Cells,
    Tool,
    ours,
    passages,
    structured,
    take,
    take_main,
    under,
)

# In the CSV, each system's answers are headed "[provider] prompt", and its verdicts follow.
_SYSTEM_HEADING = re.compile(r"\[[^\]]+\] .")
_REPEAT = re.compile(r" \(\d+\)$")
# Earlier versions put the verdict in front of the answer.
_VERDICT = re.compile(r"\[(?:PASS|FAIL|ERROR)\] (?:\(\d\.\d\d[^)\n]*\) )?")


def wrote(table: Table) -> bool:
    columns = table.columns
    as_json = any(c.startswith("response.output") for c in columns) and any("vars." in c for c in columns)
    as_csv = any(map(_SYSTEM_HEADING.match, columns)) and not table.find("text")
    return as_json or as_csv or "__providerOutput" in columns


def convert(cells: Cells) -> list[Cells]:
    if "__providerOutput" in cells:
        return [_row(cells, cells.pop("__providerOutput"), {})]
    return _from_csv(cells) if any(map(_SYSTEM_HEADING.match, cells)) else [_from_json(cells)]


def _row(variables: Cells, answer: Any, rest: Cells) -> Cells:
    settings = {
        name: variables.pop(name) for name in list(variables) if name.startswith(("__", "Description"))
    }
    fields = {
        "id": take(variables, ("id",)),
        "reference": take(variables, REFERENCES),
        "context": passages(take(variables, CONTEXTS)),
    }
    # With no variable that is plainly the question, all of them together are.
    everything = "\n".join(f"{name}: {as_text(value)}" for name, value in variables.items())
    question = take_main(variables, QUESTIONS) or everything
    return ours(variables | settings | rest, question=question, text=answer, **fields)


def _from_json(cells: Cells) -> Cells:
    provider = cells.get("provider.label") or cells.get("provider.id")
    rest = {
        SYSTEM: f"[{provider}] {as_text(cells.get('prompt.label'))[:150]}".strip(),
        "description": cells.get("testCase.description"),
        "metric.score": cells.get("score") if "response.output" in cells else None,
        **{name: cells.get(name) for name in ("promptIdx", "success", "latencyMs", "cost")},
        **{f"metric.{name}": score for name, score in under(cells, "namedScores.").items()},
        **under(cells, "testCase.metadata."),
    }
    answer = cells.get("response.output") or under(cells, "response.output.") or None
    return _row(under(cells, "vars.") or under(cells, "testCase.vars."), answer, rest)


def _from_csv(cells: Cells) -> list[Cells]:
    variables: Cells = {}
    systems: list[Cells] = []
    for heading, value in cells.items():
        if _SYSTEM_HEADING.match(heading):
            systems.append({SYSTEM: heading, "text": value})
        elif systems:
            systems[-1][_REPEAT.sub("", heading)] = value
        else:
            variables[heading] = value
    rows = []
    for system in systems:
        answer = as_text(system["text"])
        failed = system.get("Status") == "ERROR" or answer.startswith("[ERROR]")
        if "Status" not in system and (verdict := _VERDICT.match(answer)):
            answer = answer[verdict.end() :]
        named = structured(system.get("Named Scores"))
        scores = {"score": system.get("Score"), **(named if isinstance(named, dict) else {})}
        rest = {SYSTEM: system[SYSTEM]} | {f"metric.{name}": s for name, s in scores.items() if not failed}
        rows.append(_row(dict(variables), None if failed else answer, rest))
    return rows


PROMPTFOO = Tool("promptfoo", wrote, convert)
