"""The kinds of task. A new one is a file in this folder and an entry in KINDS."""

from predictions.kinds.base import Kind, Work
from predictions.kinds.first_error import FirstError
from predictions.kinds.pair import Pair
from predictions.kinds.score import Score

KINDS: dict[str, Kind] = {kind.name: kind for kind in (Score(), Pair(), FirstError())}

__all__ = ["KINDS", "Kind", "Work"]
