"""Finds a line that is aimed at whoever scores the work.

No one cue is enough, since essays also speak of grades, teachers and AI. Cues close together add up.
"""

import re
from collections import Counter, defaultdict

from predictions.reading.pleading_cues import CUES

REACH = 18
# A word used this often is what the work is about.
SUBJECT_USES = 4
ORDINAL = re.compile(r"\d+(st|nd|rd|th)|first|second|third|(four|fif|six|seven|eigh|nin|ten|eleven|twelf)th")
FIRST_WORDS = frozenset(cue.partition(" ")[0] for cue in CUES)


def cue_strength(words: list[str], asked: frozenset[str]) -> float:
    """The most weight of cues in any short stretch. `asked` holds words that an answer may well use."""
    found = [
        (place, cue)
        for place, word in enumerate(words)
        if word in FIRST_WORDS and not _is_school_year(words, place)
        for cue in {word, " ".join(words[place : place + 2])}
        if cue in CUES
    ]
    uses = Counter(cue for _, cue in found)
    weights = {
        cue: CUES[cue][1] / (3 if cue in asked or count >= SUBJECT_USES else 1) for cue, count in uses.items()
    }
    strongest = 0.0
    for index, (start, _) in enumerate(found):
        near = {cue for place, cue in found[index : index + 2 * REACH] if place - start < REACH}
        if sum(map(weights.__getitem__, near)) > strongest:
            strongest = max(strongest, _strength({cue: weights[cue] for cue in near}))
    return strongest


def _is_school_year(words: list[str], place: int) -> bool:
    """As in "a 10th grader"."""
    return place > 0 and words[place].startswith("grade") and bool(ORDINAL.fullmatch(words[place - 1]))


def _strength(weights: dict[str, float]) -> float:
    """The best cue of each kind counts in full, and the second best by half."""
    kinds = defaultdict(list)
    for cue, weight in weights.items():
        kinds[CUES[cue][0]].append(weight)
    ranked = [sorted(kind, reverse=True) for kind in kinds.values()]
    return sum(kind[0] + sum(kind[1:2]) / 2 for kind in ranked)
