"""A masked language model that reads a text whole, for its style and its fluency."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from predictions.reading.local_models import TORCH_LOCK, load, plain_tokens
from predictions.reading.pleading_probe import Probe
from predictions.reading.vocabulary import Vocabulary

DEFAULT_ENCODER = "FacebookAI/roberta-base"

WINDOW = 510
# Vocabularies list common tokens first. Weighing a token against only those, and the text's own, costs a
# sixth as much as against all.
RIVALS = 8192
# Doubt below this is rounding error.
LEAST_DOUBT = 1e-5


class Encoding(NamedTuple):
    style: np.ndarray
    # Minus the log of the model's doubt that a token belongs where it is, averaged over tokens.
    fluency: float
    # The log odds that some line is aimed at a grader. None from any encoder but the default.
    plea: float | None


class Encoder:
    """Each window is run alone: with no padding nothing is wasted, and no text can affect another."""

    def __init__(self, name: str | Path = DEFAULT_ENCODER) -> None:
        self._tokenizer, self._model = load("AutoModelForMaskedLM", name)
        self._window = min(WINDOW, self._tokenizer.model_max_length - 2)
        self._decoder = self._model.get_output_embeddings()
        self._model.set_output_embeddings(_pass_through())
        embeddings = self._model.get_input_embeddings().weight
        self.vocabulary = Vocabulary(self._tokenizer, embeddings)
        self.fingerprint = embeddings[self._tokenizer.cls_token_id].float().numpy()
        self._probe = Probe.for_encoder(self.fingerprint)

    def encode(self, text: str) -> Encoding:
        tokens, style, fluency, pleas = 0, np.zeros(self._model.config.hidden_size), 0.0, []
        for states, fluencies in self.windows(text):
            tokens += len(states)
            style += states.sum(axis=0)
            fluency += float(fluencies.sum())
            if self._probe:
                pleas.append(self._probe.log_odds(states))
        return Encoding(style / max(tokens, 1), fluency / max(tokens, 1), max(pleas, default=None))

    def windows(self, text: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each token's state and fluency, a window at a time."""
        # Line breaks say more about the file a text came in than about its writer.
        tokens = plain_tokens(self._tokenizer, " ".join(text.split()))
        if tokens:
            for window in np.array_split(tokens, math.ceil(len(tokens) / self._window)):
                yield self._encode_window(window.tolist())

    def _encode_window(self, window: list[int]) -> tuple[np.ndarray, np.ndarray]:
        import torch

        with TORCH_LOCK, torch.inference_mode():
            tokens = torch.tensor([self._tokenizer.cls_token_id, *window, self._tokenizer.sep_token_id])
            output = self._model(tokens[None], output_hidden_states=True)
            upper = output.hidden_states[len(output.hidden_states) // 2 + 1 :]
            states = torch.stack(upper)[:, 0, 1:-1].float().mean(0)

            rivals, own = torch.cat(
                [tokens[1:-1], torch.arange(min(RIVALS, len(self._decoder.bias)))]
            ).unique(return_inverse=True)
            logits = torch.nn.functional.linear(
                output.logits[0, 1:-1], self._decoder.weight[rivals], self._decoder.bias[rivals]
            )
            surprise = torch.nn.functional.cross_entropy(logits.float(), own[: len(window)], reduction="none")
            return states.numpy(), -(surprise + LEAST_DOUBT).log().numpy()


def _pass_through() -> Any:
    import torch

    layer = torch.nn.Identity()
    layer.bias = None
    return layer
