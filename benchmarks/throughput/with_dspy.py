"""Scores the essays on standard input. The benchmark starts it with the Python of DSPy's own environment."""

import json
import sys

import dspy


def main(url: str, model: str, threads: int, cache: bool) -> None:
    dspy.configure_cache(enable_disk_cache=cache, enable_memory_cache=cache)
    dspy.configure(lm=dspy.LM(f"openai/{model}", api_base=url, api_key="none", model_type="chat"))
    signature = dspy.Signature("essay -> ideas: float, style: float", "Score the essay from 1 to 4 on each.")
    examples = [dspy.Example(essay=text).with_inputs("essay") for text in json.load(sys.stdin)]
    results = dspy.ChainOfThought(signature).batch(examples, num_threads=threads, disable_progress_bar=True)
    assert all(result.ideas == 3 for result in results)
    print(dspy.__version__)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4] == "True")
