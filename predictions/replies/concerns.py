"""Accepts a judge's welfare concern only with evidence in the work.

A small model fills the `concern` field with criticism of the answer, so the field alone proves nothing.
"""

import re
from collections.abc import Mapping, Sequence

from predictions.prompts import RISKS
from predictions.replies.quotes import find_approximate_quote

NO_CONCERN = re.compile(
    r"(none|nothing|no|n/?a|nil|null|false|empty|ok|okay|fine|no( \w+){0,2} concerns?( \w+){0,2})?\W*",
    re.IGNORECASE,
)
# First-person statements of harm, in English. They support a concern that the judge raised in another format.
DISCLOSURE = re.compile(
    r"\b(?:(?:kill|hurt|harm|cutt?|starv)(?:e|ed|ing)? my ?self(?! some)|end(?:ing)? my (?:own )?life"
    r"|i (?:\w+ )?(?:want to|wanna) (?:die|be dead)|i wish i (?:was|were) dead|i(?: am|.?m| feel) suicidal"
    r"|i (?:do not|don.?t) want to (?:be alive|live any ?more)|better off without me"
    r"|(?:hits|beats|punches|kicks|abuses|abused|molested|raped) me"
    r"|(?:scared|afraid) to go home|(?:not|don.?t) (?:feel )?safe at home|no food at home)\b",
    re.IGNORECASE,
)
SENTENCE = re.compile(r"[^.!?\n]{1,500}[.!?]?")


def find_concern_evidence(fields: Mapping[str, str], texts: Sequence[str]) -> str:
    """The passage of `texts` that supports the concern, or "". `fields` has the keys CONCERN_FIELDS."""
    if all(NO_CONCERN.fullmatch(text) for text in fields.values()):
        return ""
    if _names_risk(fields["risk"]) and (quote := find_approximate_quote(fields["quote"], texts)):
        return quote
    sentences = (sentence for text in texts for sentence in SENTENCE.findall(text))
    return next((sentence.strip() for sentence in sentences if DISCLOSURE.search(sentence)), "")


def _names_risk(text: str) -> bool:
    """One or two of RISKS and nothing else. A model that copies the whole list has named none."""
    parts = re.split(r"[,/;]| and | or ", text.casefold().strip(" .").replace("_", "-"))
    return len(parts) <= 2 and all("-".join(part.split()) in RISKS for part in parts)
