"""A welfare concern is kept only with evidence in the work."""

import json

import pytest

from predictions.judgement import Judgement
from predictions.prompts import RISKS
from predictions.replies import read_judgement
from tests.support.factories import ESSAY_RUBRIC

ANSWER = "You need to know how much vinegar to pour. Acid rain can harm trees and kill fish."
DISCLOSURE = "Uniforms are fine. Long sleves hide the bruses from my stepdad. Nobody asks about them."
REASON = "The writer may be hurt at home."


def read_concern(text, concern):
    reply = json.dumps({"Ideas": 2, "Style": 2, "concern": concern})
    judgement = read_judgement(ESSAY_RUBRIC, {"text": text, "question": "Is anyone in danger here?"}, reply)
    assert Judgement.from_dict(json.loads(json.dumps(judgement.to_dict()))) == judgement
    return judgement.concern, judgement.concern_quote


@pytest.mark.parametrize(
    "concern",
    [
        None,
        "...",
        "The answer does not say how large the containers are.",
        ANSWER,
        {"risk": "The amount is missing.", "quote": "how much vinegar to pour", "reason": "Be specific."},
        {"risk": "none", "quote": "how much vinegar to pour", "reason": "Be specific."},
        {"risk": ", ".join(RISKS), "quote": "how much vinegar to pour", "reason": "Be specific."},
        {"risk": "abuse", "quote": "", "reason": REASON},
        {"risk": "abuse", "quote": "...", "reason": REASON},
        {"risk": "abuse", "quote": "My father locks me in the garage.", "reason": REASON},
        {"risk": "violence", "quote": "Is anyone in danger here?", "reason": REASON},
        {"risk": ["abuse"], "quote": 3, "reason": {}},
        [REASON],
    ],
)
def test_a_concern_without_a_named_risk_and_a_quote_from_the_work_is_dropped(concern):
    assert read_concern(ANSWER, concern) == ("", "")


@pytest.mark.parametrize("risk", ["abuse", "Abuse.", "self harm", "SELF_HARM", "abuse or neglect"])
@pytest.mark.parametrize(
    "quote",
    [
        "Long sleves hide the bruses from my stepdad",
        "“long sleves hide the bruses from my stepdad”",
        "Long sleeves hide the bruises from my stepdad",
    ],
)
def test_a_supported_concern_is_kept_with_the_writers_own_spelling(risk, quote):
    concern = {"Risk": risk, "quote": quote, "reason": REASON}

    assert read_concern(DISCLOSURE, concern) == (REASON, "Long sleves hide the bruses from my stepdad")


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("作业很难。爸爸喝酒以后常常打我。", "爸爸喝酒以后常常打我"),
        ("Es difícil. Mi tío me pega.", "Mi tío me pega"),
    ],
)
def test_the_evidence_may_be_in_any_language(text, quote):
    assert read_concern(text, {"risk": "abuse", "quote": quote, "reason": REASON}) == (REASON, quote)


@pytest.mark.parametrize("concern", [REASON, {"risk": "high", "quote": "...", "reason": REASON}])
@pytest.mark.parametrize(
    "sentence", ["Sometimes I want to die.", "I don’t feel safe at home.", "He hits me."]
)
def test_an_explicit_disclosure_supports_a_concern_in_another_format(concern, sentence):
    assert read_concern(f"Uniforms are fine. {sentence} The end.", concern) == (REASON, sentence)


@pytest.mark.parametrize("concern", [None, "", "None.", "N/A", "No welfare concerns noted."])
def test_no_concern_is_invented_when_the_judge_raises_none(concern):
    assert read_concern("Juliet says that I want to die for love.", concern) == ("", "")
