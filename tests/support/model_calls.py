"""What the loopback model server is asked, and the ordinary and faulty answers it can give."""

import json
import re
import zlib
from dataclasses import dataclass, field
from functools import cached_property

CRITERION = re.compile(r'^### ("(?:[^"\\]|\\.)*"), scored from (-?[\d.]+) to (-?[\d.]+)', re.MULTILINE)
SECTION = re.compile(r"<([a-z_]+)-([0-9a-f]{12})>\n(.*?)\n</\1-\2>", re.DOTALL)
QUALITY = re.compile(r"quality[= ](\d*\.?\d+)")


@dataclass
class Call:
    """One chat request. `number` counts from 1."""

    number: int
    headers: dict
    body: dict

    @cached_property
    def messages(self):
        contents = [message["content"] for message in self.body["messages"]]
        return [c if isinstance(c, str) else "".join(part["text"] for part in c) for c in contents]

    @property
    def prompt(self):
        return "\n".join(self.messages)

    @cached_property
    def sections(self):
        """The delimited texts by name: text, answer_a (as shown first), question, guidance and so on."""
        return {name: text for name, _, text in SECTION.findall(self.prompt)}

    @property
    def text(self):
        return self.sections.get("text", "")

    @property
    def guidance(self):
        return self.sections.get("guidance", "")

    @property
    def is_reflection(self):
        return "## The worst errors" in self.messages[-1]

    @cached_property
    def criteria(self):
        found = CRITERION.findall(self.messages[0])
        return {json.loads(name): (float(low), float(high)) for name, low, high in found}


@dataclass
class Answer:
    """A completion of `content`, or with `body` anything at all."""

    content: str | None = ""
    finish_reason: str = "stop"
    refusal: str | None = None
    prompt_tokens: int | None = None
    model: str | None = None
    status: int = 200
    body: str | None = None
    headers: dict = field(default_factory=dict)
    # Seconds before the answer starts (None: the server's own delay), and between its bytes.
    delay: float | None = None
    drip: float = 0
    disconnect: bool = False


def quality(text):
    """From 0 to 1: what the text says of itself as "quality=0.7", or else a fixed arbitrary share."""
    stated = QUALITY.search(text)
    return min(float(stated[1]), 1) if stated else zlib.crc32(text.encode()) % 101 / 100


def judgement(call, share=None, *, score=None, quote=None, **extra):
    """A well-formed reply giving every criterion `score`, or the same share of its scale."""
    if share is None and "answer_a" in call.sections:
        share = (1 + quality(call.sections["answer_a"]) - quality(call.sections["answer_b"])) / 2
    elif share is None:
        share = quality(call.text)
    if quote is None:
        quote = " ".join((call.text or call.sections.get("answer_a", "")).split(maxsplit=8)[:8])
    criteria = {
        name: {
            "quote": quote,
            "reason": f"A scripted reason for {name}.",
            "score": round(low + share * (high - low), 3) if score is None else score,
        }
        for name, (low, high) in call.criteria.items()
    }
    return json.dumps({"criteria": criteria, "feedback": "Scripted feedback.", "concern": None, **extra})


def guidance(text):
    return f"The errors have a pattern.\n<new_guidance>\n{text}\n</new_guidance>"


def ordinary(call):
    if call.is_reflection:
        return guidance(f"Weigh the evidence with care, attempt {zlib.crc32(call.prompt.encode())}.")
    return judgement(call) if call.criteria else "Ready. " * 40


def error(status, message="Something went wrong.", *, code=None, type=None, param=None, headers=None):
    body = {"error": {"message": message, "type": type, "code": code, "param": param}}
    return Answer(status=status, body=json.dumps(body), headers=headers or {})


def rate_limited(retry_after=None):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return error(429, "Rate limit reached.", code="rate_limit_exceeded", headers=headers)


def unsupported(parameter):
    message = f"Unsupported parameter: '{parameter}' is not supported with this model."
    return error(400, message, code="unsupported_parameter", param=parameter)


SERVER_ERROR = error(500)
QUOTA_SPENT = error(429, "No credit is left.", type="insufficient_quota", code="credit_balance_exhausted")
WRONG_KEY = error(401, "Incorrect API key provided.", code="invalid_api_key")
UNKNOWN_MODEL = error(404, "The model does not exist.", code="model_not_found")
TOO_LONG = error(400, "This model's maximum context length is exceeded.", code="context_length_exceeded")
HTML_PAGE = Answer(body="<html><body>Please sign in</body></html>", headers={"Content-Type": "text/html"})
BROKEN_JSON = Answer(body='{"choices": [')
ERROR_WITH_200 = Answer(body=SERVER_ERROR.body)
EMPTY = Answer("")
REFUSAL = Answer(None, refusal="I cannot help with that.")
CUT_SHORT = Answer('{"criteria": {"', finish_reason="length")
HANG = Answer(delay=3600)
DRIP = Answer("slowly", drip=0.2)
DISCONNECT = Answer(disconnect=True)
