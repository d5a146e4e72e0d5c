"""LangSmith: an experiment as `to_pandas()` gives it, or the CSV download with JSON in its cells."""

from grader.intake.tables import Table
from grader.intake.tables.records import flatten
from grader.intake.tools.tool import (
    ANSWERS,
    CONTEXTS,
    QUESTIONS,
    REFERENCES,
    Cells,
    Tool,
    ours,
    passages,
    structured,
    take,
    take_main,
    under,
)


def wrote(table: Table) -> bool:
    return {"inputs", "outputs"} <= {column.partition(".")[0] for column in table.columns}


def convert(cells: Cells) -> list[Cells]:
    for name in ("inputs", "outputs", "reference_outputs", "metadata"):
        if (value := structured(cells.pop(name, None))) not in (None, ""):
            cells |= flatten(name, {name: value if isinstance(value, dict) else {"text": value}})
    # The whole trace of the run, which repeats everything else.
    cells.pop("run", None)
    inputs, outputs = under(cells, "inputs."), under(cells, "outputs.")
    references = under(cells, "reference.") | under(cells, "reference_outputs.")
    context = take(outputs, CONTEXTS) or take(inputs, CONTEXTS)
    # Where both are given, "id" is the run's, and differs between two experiments on one example.
    run_id = cells.pop("id", None)
    fields = {
        "id": cells.pop("example_id", None) or run_id,
        "context": passages(context),
        "question": take_main(inputs, QUESTIONS),
        "text": take_main(outputs, ANSWERS),
        "reference": take_main(references, REFERENCES + ANSWERS),
    }
    for prefix, rest in (("metric.", under(cells, "feedback.")), ("", under(cells, "metadata."))):
        cells |= {prefix + name: value for name, value in rest.items()}
    for prefix, rest in (("inputs.", inputs), ("outputs.", outputs), ("reference.", references)):
        cells |= {prefix + name: value for name, value in rest.items()}
    return [ours(cells, **fields)]


LANGSMITH = Tool("LangSmith", wrote, convert)
