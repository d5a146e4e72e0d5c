"""python -m benchmarks.encoder DATA speed|accuracy

To time a processor without bfloat16 on one that has it, add `--no-bf16` and set ONEDNN_MAX_CPU_ISA=AVX2.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.accuracy.protocol import Study, grader, print_table
from benchmarks.graded_sets import GradedSet
from predictions.reading import DEFAULT_ENCODER, Encoder, gather, read

BATCH = 8
ROUNDS = 2


def float32_encoder() -> Encoder:
    with patch("predictions.reading.local_models.fastest_dtype", lambda: torch.float32):
        return Encoder()


def plain_transformers(batch: int) -> Callable[[list[str]], None]:
    """The usual recipe, made to read whole texts: padded batches of windows, and the mean of their states."""
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_ENCODER)
    model = AutoModel.from_pretrained(DEFAULT_ENCODER, dtype=torch.float32).eval()

    @torch.inference_mode()
    def encode(texts: list[str]) -> None:
        for start in range(0, len(texts), batch):
            windows = [
                {"input_ids": [tokenizer.cls_token_id, *tokens[at : at + 510], tokenizer.sep_token_id]}
                for tokens in tokenizer(texts[start : start + batch], add_special_tokens=False)["input_ids"]
                for at in range(0, len(tokens), 510)
            ]
            inputs = tokenizer.pad(windows, return_tensors="pt")
            (model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(1)

    return encode


def speed(graded: GradedSet, count: int, bf16: bool) -> None:
    works = graded.works[:count]
    texts = [" ".join(work["text"].split()) for work in works]
    encoder = Encoder() if bf16 else float32_encoder()
    batched, singly = plain_transformers(BATCH), plain_transformers(1)
    contenders = {
        "Grader, with its measures and signals": lambda: read(graded.rubric, works, encoder),
        f"float32 transformers, batches of {BATCH}": lambda: batched(texts),
        "float32 transformers, one text at a time": lambda: singly(texts),
    }
    seconds = defaultdict(list)
    for _ in range(ROUNDS):
        for name, run in contenders.items():
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
    ours = min(next(iter(seconds.values())))
    rows = {name: [min(times) / count, min(times) / ours] for name, times in seconds.items()}
    start = time.perf_counter()
    read(graded.rubric, graded.works)
    rows["Grader with no encoder"] = [f"{(time.perf_counter() - start) / len(graded.rows):.5f}", ""]
    print_table(
        f"{graded.name}, {torch.get_num_threads()} threads", ["seconds an item", "against Grader"], rows
    )


def accuracy(graded: GradedSet, count: int) -> None:
    graded = replace(graded, rows=graded.rows[:count])
    rows = {}
    for name, encoder in (("Grader", Encoder()), ("Grader in float32", float32_encoder())):
        evidence = gather(graded.keys, read(graded.rubric, graded.works, encoder), graded.rollouts)
        study = Study(name, graded.rubric, evidence, graded.marks, np.array(graded.totals), draws=16, seed=0)
        rows[name] = [grader(study, marks)["ccc"] for marks in (20, 100)]
    print_table(f"CCC on {count} of {graded.name}", ["20 marks", "100 marks"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the encoder with float32.")
    parser.add_argument("data", type=Path)
    parser.add_argument("what", choices=["speed", "accuracy"])
    parser.add_argument("--set", default="ellipse")
    parser.add_argument("--items", type=int)
    parser.add_argument("--no-bf16", action="store_true")
    options = parser.parse_args()
    graded = GradedSet.load(options.data / options.set)
    if options.what == "speed":
        speed(graded, options.items or 8, not options.no_bf16)
    else:
        accuracy(graded, options.items or 200)


if __name__ == "__main__":
    main()
