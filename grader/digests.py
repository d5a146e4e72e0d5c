"""A short name for a value, to tell later whether it has changed."""

import hashlib
import json
from typing import Any


def short_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
