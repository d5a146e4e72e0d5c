"""Runs one of DSPy's optimisers. Started by the benchmark, with the Python of DSPy's own environment."""

import json
import sys
from typing import Any

import dspy


def closeness(example: Any, prediction: Any, *_: Any, **__: Any) -> float:
    return 1 - abs(example.score - prediction.score) / 10


def closeness_with_feedback(
    gold: Any, pred: Any, trace: Any = None, pred_name: Any = None, pred_trace: Any = None
) -> Any:
    return dspy.Prediction(score=closeness(gold, pred), feedback=f"The marker gave {gold.score}.")


def main(optimiser: str, url: str, model: str, threads: int) -> None:
    # The memory cache stays on: reusing results is part of what is measured.
    dspy.configure_cache(enable_disk_cache=False)
    judge = dspy.LM(f"openai/{model}", api_base=url, api_key="none", model_type="chat")
    dspy.configure(lm=judge)
    marked = [
        dspy.Example(essay=text, score=score).with_inputs("essay") for text, score in json.load(sys.stdin)
    ]
    program = dspy.ChainOfThought(dspy.Signature("essay -> score: float", "Score the essay from 0 to 10."))
    if optimiser == "GEPA":
        tuner = dspy.GEPA(closeness_with_feedback, auto="light", reflection_lm=judge, num_threads=threads)
    else:
        tuner = dspy.MIPROv2(closeness, auto="light", num_threads=threads)
    tuner.compile(program, trainset=marked[:50], valset=marked[50:])
    print(dspy.__version__)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4]))
