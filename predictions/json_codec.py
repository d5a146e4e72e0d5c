"""Compact UTF-8 JSON for stored values, responses and exports."""

from typing import Any

import msgspec
import numpy as np


def _convert_to_builtin(value: Any) -> Any:
    """msgspec encodes neither numpy's types nor subclasses of str, such as Django's SafeString."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, str):
        return str.__str__(value)
    raise TypeError(f"{type(value).__name__} is not JSON serializable")


# NaN and the infinities are encoded as null.
encode_json = msgspec.json.Encoder(enc_hook=_convert_to_builtin).encode
# Raises ValueError for invalid JSON, including NaN and unpaired surrogates, and RecursionError if too deep.
decode_json = msgspec.json.Decoder().decode
