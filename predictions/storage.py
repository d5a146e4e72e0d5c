"""Saves a tree of the method's dataclasses as safetensors, and reads one back. No code is ever stored."""

from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import msgspec
import numpy as np
import safetensors.numpy

from predictions.rubric import Rubric

FORMAT = 1


def dump(root: Any) -> bytes:
    arrays: dict[str, np.ndarray] = {}

    def convert_to_builtin(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            name = str(len(arrays))
            arrays[name] = np.array(value, order="C")
            return name
        if isinstance(value, Rubric):
            return value.to_dict()
        raise TypeError(f"{type(value).__name__} cannot be stored in a fit")

    tree = msgspec.json.encode({"format": FORMAT, "root": root}, enc_hook=convert_to_builtin)
    return safetensors.numpy.save({**arrays, "tree": np.frombuffer(tree, dtype=np.uint8)})


def load(kind: type, data: bytes) -> Any:
    """The type hints of `kind` decide what is built: the data can name no class."""
    arrays = safetensors.numpy.load(data)
    tree = msgspec.json.decode(arrays.pop("tree").tobytes())
    if tree["format"] != FORMAT:
        raise ValueError("unknown format")
    return _build(kind, tree["root"], arrays)


def _build(kind: Any, value: Any, arrays: dict[str, np.ndarray]) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if value is None else _build(parts[0], value, arrays)
    if origin is list:
        return [_build(parts[0], item, arrays) for item in value]
    if origin is dict:
        return {name: _build(parts[1], item, arrays) for name, item in value.items()}
    if kind is np.ndarray:
        # Each array is handed out once, so that a small file cannot describe a huge fit.
        array = arrays.pop(value)
        if not np.isfinite(array).all():
            raise ValueError("an array is not finite")
        return array
    if kind is Rubric:
        return Rubric.from_dict(value)
    if kind in (Any, int, float, bool, str):
        return value if kind is Any else kind(value)
    return kind(**{name: _build(hint, value[name], arrays) for name, hint in _hints(kind).items()})


_hints = cache(get_type_hints)
