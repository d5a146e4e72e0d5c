"""What every model that runs on this machine has in common."""

import threading
from pathlib import Path
from typing import Any

from predictions.reading import attention

# One model call uses every core, so two at once would only fight over them.
TORCH_LOCK = threading.RLock()
# epoll takes a timeout in milliseconds as a C int.
MAX_TIMEOUT_SECONDS = (2**31 - 1) // 1000


def clamp_hub_timeouts() -> None:
    """Limits HF_HUB_ETAG_TIMEOUT and HF_HUB_DOWNLOAD_TIMEOUT to MAX_TIMEOUT_SECONDS.

    A larger value is a way to say "no timeout". httpcore2 passes it to epoll, which raises
    OverflowError. The first variable overrides the `etag_timeout` argument, so no argument avoids that.
    """
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_SECONDS)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, MAX_TIMEOUT_SECONDS)


def fastest_dtype() -> Any:
    """bfloat16 is several times faster than float32 where the processor has it, and far slower where not."""
    import torch

    capabilities = torch.cpu.get_capabilities()
    native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    return torch.bfloat16 if native else torch.float32


def load(auto_class: str, source: str | Path) -> tuple[Any, Any]:
    """The tokenizer and model from a folder or a Hugging Face name. Neither may bring code of its own."""
    with TORCH_LOCK:
        import torch
        import transformers

        from predictions.reading.packing import pack

        clamp_hub_timeouts()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        dtype = fastest_dtype()
        model, loading = getattr(transformers, auto_class).from_pretrained(
            source,
            dtype=dtype,
            attn_implementation=attention.register() if dtype == torch.bfloat16 else None,
            use_safetensors=True,
            output_loading_info=True,
            trust_remote_code=False,
        )
        # transformers fills a missing layer with random weights, which would give random readings.
        if loading["missing_keys"]:
            raise ValueError("The model lacks the layer that predicts words.")
        pack(model.eval().requires_grad_(False).base_model)
    return tokenizer, model


def plain_tokens(tokenizer: Any, text: str) -> list[int]:
    """A text that spells out one of the model's control tokens still stays text."""
    return tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
