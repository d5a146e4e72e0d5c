"""Raised and lowered text, written so that 10³ does not become 103."""

import re
from collections.abc import Iterable
from enum import Enum
from itertools import groupby
from operator import itemgetter
from typing import Any


class Script(Enum):
    RAISED = "^"
    LOWERED = "_"


_ALIGNMENTS = {"superscript": Script.RAISED, "subscript": Script.LOWERED}
_SIGNS = "0123456789+-−–"
_SMALL = {
    Script.RAISED: str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻"),
    Script.LOWERED: str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋"),
}
# Word processors raise the ending of "3rd" unasked.
_SAME_ON_THE_LINE = re.compile(r"(st|nd|rd|th)?\W*")


def office_script(run: Any) -> Script | None:
    """Of a run in Word or Excel, which name the alignment's one attribute differently."""
    alignment = run.find("{*}rPr/{*}vertAlign")
    return None if alignment is None else _ALIGNMENTS.get("".join(alignment.attrib.values()))


def with_scripts(pieces: Iterable[tuple[str, Script | None]]) -> str:
    """Joins pieces of text. An editor may have cut one exponent into several."""
    # A note's number in brackets is clear as it is.
    placed = ((text, None if text.startswith("[") else script) for text, script in pieces if text)
    return "".join(
        _written("".join(map(itemgetter(0), group)), script)
        for script, group in groupby(placed, key=itemgetter(1))
    )


def _written(text: str, script: Script | None) -> str:
    if script is None or not (core := text.strip()):
        return text
    if not core.strip(_SIGNS):
        return text.translate(_SMALL[script])
    if _SAME_ON_THE_LINE.fullmatch(core):
        return text
    return text.replace(core, script.value + (core if len(core) == 1 else f"({core})"), 1)
