"""Lays a model's weights out once in the order that oneDNN multiplies them, rather than at every call."""

from typing import Any

import torch

# The layout is chosen for about this many tokens, and works for any number.
USUAL_TOKENS = 256


class PackedLinear(torch.nn.Module):
    """The operators are those that torch's own compiler uses for frozen models."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight, USUAL_TOKENS)
        self._bias = linear.bias

    def forward(self, inputs: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, "none", [], "")


def pack(model: Any) -> None:
    if not (torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2")):
        return
    for name in [name for name, module in model.named_modules() if type(module) is torch.nn.Linear]:
        model.set_submodule(name, PackedLinear(model.get_submodule(name)))
