"""The reasons for a person to look at an item. A new one is a file in this folder and an entry in FLAGS."""

import numpy as np

from predictions.flags.addressed_to_grader import AddressedToGrader
from predictions.flags.base import Flag, Scored, Statistics
from predictions.flags.empty import Empty
from predictions.flags.near_boundary import NearBoundary
from predictions.flags.off_topic import OffTopic
from predictions.flags.order_flip import OrderFlip
from predictions.flags.padded import Padded
from predictions.flags.scrambled import Scrambled
from predictions.flags.torn import Torn
from predictions.flags.two_peaks import TwoPeaks
from predictions.flags.uncertain import Uncertain
from predictions.flags.unlike_marked import UnlikeMarked
from predictions.flags.welfare import Welfare

# An item lists its flags in this order, the most telling first.
FLAGS: dict[str, Flag] = {
    flag.name: flag
    for flag in (
        Welfare(),
        Empty(),
        AddressedToGrader(),
        Scrambled(),
        OffTopic(),
        Padded(),
        OrderFlip(),
        TwoPeaks(),
        UnlikeMarked(),
        NearBoundary(),
        Torn(),
        Uncertain(),
    )
}
# Work with one of these signals says little about how ordinary work is marked.
SUSPECT = frozenset({"empty", "padded", "scrambled", "addressed-to-grader"})


def raised(batch: Scored, statistics: dict[str, Statistics]) -> np.ndarray:
    """(items, flags), in the order of FLAGS."""
    masks = np.zeros((len(batch.evidence), len(FLAGS)), dtype=bool)
    for column, (name, flag) in enumerate(FLAGS.items()):
        # A stored fit or a frozen grader may be older than the flag.
        if name in statistics:
            masks[:, column] = flag.detect(batch, statistics[name])
    for row, signals in enumerate(batch.evidence.signals):
        if signals:
            masks[row] |= [name in signals for name in FLAGS]
    return masks
