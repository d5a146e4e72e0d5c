"""DeepEval: a saved dataset, or a test run, whose keys are in camel case."""

from grader.intake.tables import Table
from grader.intake.tools.tool import Cells, Tool, ours, passages, take, under


def wrote(table: Table) -> bool:
    return "input" in table.columns and table.find("actual_output") is not None


def convert(cells: Cells) -> list[Cells]:
    retrieved = passages(take(cells, ("retrieval_context", "retrievalcontext")))
    context = retrieved or passages(take(cells, ("context",)))
    fields = {
        "question": cells.pop("input", None),
        "text": take(cells, ("actual_output", "actualoutput")),
        "reference": take(cells, ("expected_output", "expectedoutput")),
        "context": context.split("|") if isinstance(context, str) else context,
    }
    if ideal := cells.pop("context", None):
        cells["ideal_context"] = ideal
    under(cells, "trace.")
    metrics = take(cells, ("metrics_data", "metricsdata"))
    for metric in metrics if isinstance(metrics, list) else []:
        if isinstance(metric, dict):
            name = str(metric.get("name")).removesuffix(" [GEval]").removesuffix(" (GEval)")
            cells[f"metric.{name}"] = metric.get("score")
    return [ours(cells, **fields)]


DEEPEVAL = Tool("DeepEval", wrote, convert)
