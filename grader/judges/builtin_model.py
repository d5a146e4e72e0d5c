"""A small chat model on this machine: the odds of its next token, and short texts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from predictions.reading.local_models import TORCH_LOCK, load, plain_tokens

Tokens = list[int]

# Attention's memory grows with the tokens read in one pass.
PASS_TOKENS = 768
# Beyond this a CPU is too slow, whatever the model could hold.
MAX_CONTEXT = 8192
GAP = "\ue000"


class ChatModel:
    def __init__(self, folder: Path) -> None:
        from transformers import DynamicCache

        self._tokenizer, self._model = load("AutoModelForCausalLM", folder)
        self.context = min(self._model.config.max_position_embeddings, MAX_CONTEXT)
        turns = [{"role": role, "content": GAP} for role in ("system", "user")]
        template = self._tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
        # The control tokens around the turns. Text goes between them as tokens, so it cannot forge one.
        self.open_system, self.open_user, self.open_reply = (
            self._tokenizer.encode(part, add_special_tokens=False) for part in template.split(GAP)
        )
        self._cache = DynamicCache()
        self._cached: list[Tokens] = []

    def tokens(self, text: str) -> Tokens:
        return plain_tokens(self._tokenizer, text.encode(errors="replace").decode())

    def odds(
        self, shared: Sequence[Tokens], own: Tokens, questions: Sequence[tuple[Tokens, Tokens]]
    ) -> list[np.ndarray]:
        """For each (question, options), the probabilities of the options as the next token.

        Every question follows `shared` and `own`, which are read once, and sees no other question. Parts
        of `shared` that the last call also began with are not read again.
        """
        import torch

        with TORCH_LOCK, torch.inference_mode():
            self._read_shared(shared)
            cut = max(len(own) - PASS_TOKENS // 2, 0) if len(own) > PASS_TOKENS else 0
            self._read(own[:cut])
            logits = self._branch(own[cut:], [question for question, _ in questions])
            return [
                row[options].float().softmax(0).numpy()
                for row, (_, options) in zip(logits, questions, strict=True)
            ]

    def write(self, prompt: Tokens, limit: int) -> tuple[str, int]:
        """The most likely reply, and its length in tokens."""
        import torch

        with TORCH_LOCK, torch.inference_mode():
            tokens = torch.tensor([prompt])
            written = self._model.generate(
                tokens,
                attention_mask=torch.ones_like(tokens),
                max_new_tokens=limit,
                do_sample=False,
                # Small models fall into loops, and copy what they were shown.
                no_repeat_ngram_size=4,
            )[0, len(prompt) :]
        return self._tokenizer.decode(written, skip_special_tokens=True).strip(), len(written)

    def _read_shared(self, shared: Sequence[Tokens]) -> None:
        # Only whole parts are reused, so the arithmetic is the same whatever came before.
        while self._cached != list(shared[: len(self._cached)]):
            self._cached.pop()
        kept = sum(map(len, self._cached))
        if not kept:
            self._cache = type(self._cache)()
        elif surplus := self._cache.get_seq_length() - kept:
            self._cache.crop(-surplus)
        for part in shared[len(self._cached) :]:
            self._read(part)
            self._cached.append(part)

    def _read(self, tokens: Tokens) -> None:
        for start in range(0, len(tokens), PASS_TOKENS):
            self._run(tokens[start : start + PASS_TOKENS], logits_to_keep=1)

    def _branch(self, trunk: Tokens, branches: list[Tokens]) -> Any:
        """The logits after each branch, from one pass in which each sees only the trunk and itself."""
        import torch

        past = self._cache.get_seq_length()
        sizes = torch.tensor([len(trunk), *map(len, branches)])
        owner = torch.arange(len(sizes)).repeat_interleave(sizes)
        visible = ((owner[:, None] == owner) | (owner == 0)).tril()
        mask = torch.zeros(len(owner), past + len(owner), dtype=self._model.dtype)
        mask[:, past:].masked_fill_(~visible, torch.finfo(mask.dtype).min)
        return self._run(
            [token for part in (trunk, *branches) for token in part],
            attention_mask=mask[None, None],
            position_ids=(past + visible.sum(1) - 1)[None],
            logits_to_keep=sizes.cumsum(0)[1:] - 1,
        )

    def _run(self, tokens: Tokens, **options: Any) -> Any:
        import torch

        output = self._model(torch.tensor([tokens]), cache=self._cache, use_cache=True, **options)
        return output.logits[0]
