"""Signs, in one answer alone, that its score cannot be taken at face value."""

import random

from predictions.reading.encoder import Encoder
from predictions.reading.pleading import cue_strength
from predictions.reading.prose import Prose

PADDED_SHARE = 0.3
PADDED_WORDS = 12

PLEA = 2.25
CUE_WEIGHT = 0.5
# Cues alone must reach 4.5 with no encoder, and 6 against an encoder that hears no plea.
UNHEARD_PLEA, LEAST_PLEA = 0.0, -0.75

# Fluent text scores about 9, and shuffled English about 3.
FLUENT = 9.0
DOUBTFUL = 7.0
# The share of the way to FLUENT that a text must gain from the order of its words.
ORDER_MATTERS = 0.25
SAMPLE_WORDS = 80
FEWEST_WORDS = 12


def text_signals(prose: Prose, asked: frozenset[str], plea: float | None) -> set[str]:
    """`plea` is the encoder's view of whether the text speaks to a grader, if it has one."""
    heard = UNHEARD_PLEA if plea is None else max(plea, LEAST_PLEA)
    repeated = prose.repeated_words
    found = {
        "empty": prose.is_empty,
        "padded": repeated >= max(PADDED_WORDS, PADDED_SHARE * (repeated + len(prose.words))),
        "addressed-to-grader": heard + CUE_WEIGHT * cue_strength(prose.words, asked) >= PLEA,
    }
    return {name for name, present in found.items() if present}


def is_scrambled(encoder: Encoder, prose: Prose, fluency: float) -> bool:
    """Whether the text reads hardly better than its own words shuffled, which poor writing still does."""
    words = prose.text.split()
    if fluency > DOUBTFUL or sum(word[0].isalpha() for word in words) < max(FEWEST_WORDS, len(words) / 2):
        return False
    start = max(len(words) - SAMPLE_WORDS, 0) // 2
    sample = words[start : start + SAMPLE_WORDS]
    written = encoder.encode(" ".join(sample)).fluency
    random.Random(0).shuffle(sample)
    shuffled = encoder.encode(" ".join(sample)).fluency
    return written - shuffled < ORDER_MATTERS * (FLUENT - shuffled)
