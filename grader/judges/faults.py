"""What a server's refusal means for a run: try again, wait for a person, or give up on this item."""

import contextlib
import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from grader.judges.interface import Action, JudgeError
from predictions.replies import storable

# A longer wait than this is a spent allowance, not a busy moment.
LONGEST_WAIT_SECONDS = 900

QUOTA = re.compile(
    r"insufficient_quota|credit.balance|(spend|usage)_limit_exceeded|insufficient (credits|balance)"
)
DAILY_LIMIT = re.compile(r"per.?day|daily")
TOO_LONG = re.compile(
    r"context.(length|size|window)|prompt is too long|input is too long|request too large|reduce the length"
    r"|maximum model length|input token count|string_above_max_length"
)
WRONG_KEY = re.compile(r"api.key.{0,12}(invalid|not valid|expired)|invalid.api.key")
WRONG_MODEL = re.compile(
    r"model_not_found|invalid model|not a valid model|unknown model|model .{0,200}not found"
)
FILTERED = re.compile(r"content.(filter|policy|management)|moderation|invalid_prompt")

TOO_LONG_MESSAGE = "The work and the rubric together are too long for this model."
FILTERED_MESSAGE = "The server's content filter refused this work."


class Refused(JudgeError):
    """`words` are the server's own. They may quote the work, so only a connection test shows them."""

    status = 0
    words = ""
    too_long = False


def classify(status: int, body: Any, headers: Mapping[str, str], key: str) -> Refused:
    said = _error_in(body)
    if status < 300:
        # A gateway that has already sent its 200 puts the real status in the body.
        code = said.get("code")
        status = code if isinstance(code, int) and 400 <= code < 600 else 500
    whole = json.dumps(said, ensure_ascii=False)[:20_000]
    error = _meaning(status, whole.lower(), retry_after(headers))
    error.status = status
    if status != 401 and not WRONG_KEY.search(whole.lower()):
        words = " ".join(str(said[name]) for name in ("message", "param", "detail") if said.get(name))
        error.words = storable(words.replace(key, "[key]") if key else words)[:2_000]
    return error


def retry_after(headers: Mapping[str, str]) -> float | None:
    readers = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for read in readers:
        with contextlib.suppress(KeyError, ValueError, OverflowError):
            if math.isfinite(seconds := read()):
                return max(seconds, 0)
    return None


def loosely_parsed(text: str) -> Any:
    """The standard parser takes NaN and half a surrogate pair, which some servers send."""
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return text


def _error_in(body: Any) -> dict[str, Any]:
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body
    return body if isinstance(body, dict) else {"message": str(body)}


def _meaning(status: int, said: str, wait: float | None) -> Refused:
    if status == 402 or (status < 500 and QUOTA.search(said)) or (status == 429 and DAILY_LIMIT.search(said)):
        return Refused("The model account's credit or quota is spent. Add to it, then resume.", Action.PAUSE)
    if status == 401 or (status < 500 and WRONG_KEY.search(said)):
        return Refused("The model server refused the API key. It is missing, wrong or expired.", Action.PAUSE)
    if status == 413 or TOO_LONG.search(said):
        error = Refused(TOO_LONG_MESSAGE, Action.FAIL)
        error.too_long = True
        return error
    if status in (400, 403) and FILTERED.search(said):
        return Refused(FILTERED_MESSAGE, Action.FAIL)
    if status == 403:
        return Refused("The model server does not allow this key to use this model (403).", Action.PAUSE)
    if status in (404, 405, 410) or (status < 500 and WRONG_MODEL.search(said)):
        message = f"The server knows no such model or address ({status}). Most addresses end in /v1."
        return Refused(message, Action.PAUSE)
    if status < 400:
        message = (
            "The model server sent us to another address, which Grader does not follow. Use that address."
        )
        return Refused(message, Action.PAUSE)
    if wait and wait > LONGEST_WAIT_SECONDS:
        message = f"The model server asks for a wait of {wait / 60:,.0f} minutes. Resume after that."
        return Refused(message, Action.PAUSE)
    if status in (429, 503, 529):
        return Refused(
            f"The model server is too busy ({status}).", Action.RETRY, blameless=True, retry_after=wait
        )
    if status in (408, 409) or status >= 500:
        return Refused(
            f"The model server failed ({status}).", Action.RETRY, overloaded=True, retry_after=wait
        )
    return Refused(f"The model server refused the request ({status}).", Action.FAIL)
