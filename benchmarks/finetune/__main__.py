"""python -m benchmarks.finetune DATA CACHE

One draw of marks. Grader is fitted on the same marks and tested on the same essays.
"""

import argparse
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from benchmarks.accuracy.protocol import print_table
from benchmarks.graded_sets import GradedSet
from predictions import fit
from predictions.metrics import ccc, nmse
from predictions.reading import DEFAULT_ENCODER
from predictions.reading.local_models import fastest_dtype

MARKS, VALIDATING, TESTED = 100, 20, 300
EPOCHS, BATCH = 5, 4
RATE, HEAD_RATE = 3e-5, 1e-3
# The lower half stays as it is, which halves the cost of training on a CPU.
FROZEN_LAYERS = 6


class Regressor(torch.nn.Module):
    """A linear layer on the mean of the last states of a text's first 512 tokens."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(DEFAULT_ENCODER)
        self.body = AutoModel.from_pretrained(
            DEFAULT_ENCODER,
            add_pooling_layer=False,
            attn_implementation="eager",
            # Dropout shifts a regression's outputs between training and use.
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        self.head = torch.nn.Linear(self.body.config.hidden_size, 1)
        for part in (self.body.embeddings, *self.body.encoder.layer[:FROZEN_LAYERS]):
            part.requires_grad_(False)

    def forward(self, text: str) -> Any:
        inputs = self.tokenizer(" ".join(text.split()), truncation=True, max_length=512, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16, enabled=fastest_dtype() == torch.bfloat16):
            states = self.body(**inputs).last_hidden_state
        return self.head(states[0].float().mean(0))[0]

    @torch.no_grad()
    def predict(self, texts: list[str]) -> np.ndarray:
        return np.array([self(text).item() for text in texts])


def fine_tuned(texts: list[str], targets: np.ndarray) -> Regressor:
    """The epoch with the least error on the first VALIDATING texts, which it does not train on."""
    model, training = Regressor(), np.arange(VALIDATING, len(texts))
    groups = [{"params": model.body.parameters()}, {"params": model.head.parameters(), "lr": HEAD_RATE}]
    optimiser = torch.optim.AdamW(groups, lr=RATE, fused=True)
    steps = EPOCHS * len(training) // BATCH
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
    best, least = model, np.inf
    for epoch in range(EPOCHS):
        for batch in np.random.default_rng(epoch).permutation(training).reshape(-1, BATCH):
            for row in batch:
                ((model(texts[row]) - targets[row]) ** 2 / BATCH).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        error = nmse(targets[:VALIDATING], model.predict(texts[:VALIDATING]))
        print(f"epoch {epoch + 1}: validation NMSE {error:.3f}", flush=True)
        if error < least:
            best, least = deepcopy(model), error
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description="Fine-tune the encoder on a few marks.")
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--set", default="ellipse")
    options = parser.parse_args()
    torch.manual_seed(0)
    graded = GradedSet.load(options.data / options.set)
    texts, totals, marks = [work["text"] for work in graded.works], graded.totals, graded.marks
    order = np.random.default_rng(0).permutation(len(texts))
    marked, tested = order[:MARKS], order[MARKS : MARKS + TESTED]

    centre, spread = totals[marked].mean(), totals[marked].std()
    model = fine_tuned([texts[row] for row in marked], (totals[marked] - centre) / spread)
    evidence = graded.evidence(options.cache)
    fitted = fit(graded.rubric, evidence, [marks[row] for row in marked])
    scores = {
        "Fine-tuned encoder": centre + spread * model.predict([texts[row] for row in tested]),
        "Grader": fitted.predict(evidence.take(tested)).scores,
    }
    rows = {name: [ccc(totals[tested], own), nmse(totals[tested], own)] for name, own in scores.items()}
    print_table(f"{graded.name}, {MARKS} marks", ["CCC", "NMSE"], rows)


if __name__ == "__main__":
    main()
