"""Ragas: a dataset or an evaluation result, under the present column names or the earlier ones."""

from grader.intake.tables import Table
from grader.intake.tools.tool import Cells, Tool, ours, passages, take

# Its scores from 0 to 1. Nothing else tells them from a column of marks that a person added.
METRICS = (
    *("faithfulness", "answer_relevancy", "answer_correctness", "answer_similarity", "semantic_similarity"),
    *("context_precision", "context_recall", "context_entity_recall", "context_relevancy"),
    *("factual_correctness", "noise_sensitivity", "llm_context_precision_with", "nv_"),
)


def wrote(table: Table) -> bool:
    columns = set(table.columns)
    earlier = {"question", "answer"} <= columns and bool(columns & {"contexts", "ground_truth"})
    return "text" not in columns and (earlier or {"user_input", "response"} <= columns)


def convert(cells: Cells) -> list[Cells]:
    fields = {
        "question": take(cells, ("user_input", "question")),
        "text": take(cells, ("response", "answer")),
        "reference": take(cells, ("reference", "ground_truth")),
        "context": passages(take(cells, ("retrieved_contexts", "contexts"))),
    }
    rest = {
        f"metric.{name.partition('(')[0]}" if name.startswith(METRICS) else name: value
        for name, value in cells.items()
    }
    return [ours(rest, **fields)]


RAGAS = Tool("Ragas", wrote, convert)
