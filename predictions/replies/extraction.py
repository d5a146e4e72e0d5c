"""Finds the JSON objects in a reply, leaving out whatever the model was only thinking."""

import json
import re
from typing import Any

MAX_REPLY_LENGTH = 1_000_000

_NAMES = "think|thinking|thought|reasoning|scratchpad"
THINKING_STARTS = rf"<(?:{_NAMES})>|\[THINK\]|<\|channel\|>analysis"
THINKING_ENDS = re.compile(rf"</(?:{_NAMES})>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE)
LANDMARK = re.compile(
    rf'(?P<object>\{{\s*+")|(?P<start>{THINKING_STARTS})|(?P<end>{THINKING_ENDS.pattern})', re.IGNORECASE
)
TOKEN = re.compile(
    r'(?P<string>"(?:[^"\\]++|\\.)*+(?:"|\\?\Z))|[{}]'
    r"|(?P<spare_comma>,(?=\s*+[}\]]))|(?P<plus>(?<=[: ])\+(?=\d))"
    r"|(?P<fraction>(?<![\d.])[\d.]++ ?/ ?[\d.]++)",
    re.DOTALL,
)
# Commands such as \frac and \times begin with what JSON takes for an escape.
_LATEX = (
    r"[bf][a-zA-Z]|r[a-z]|(?:t(?:imes|ext[a-z]*|heta|anh?|au|op?|frac|ilde|riangle|herefore)"
    r"|n(?:eq|e(?= )|eg|u(?= )|abla|ot|otin|mid|leq|geq))(?![a-zA-Z])"
)
BACKSLASH = re.compile(rf'\\(?!{_LATEX})(?:["\\/bfnrt]|u[0-9a-fA-F]{{4}})|(?P<stray>\\)')
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class ReplyError(ValueError):
    """The reply cannot be used. The message says why, and repeats none of the reply's text."""


def storable(text: str) -> str:
    """JSON can carry characters that UTF-8 and PostgreSQL cannot."""
    return UNSTORABLE.sub("\ufffd", text)


def without_thinking(reply: str) -> str:
    """The prose that follows the model's thinking."""
    answer = THINKING_ENDS.split(reply)[-1]
    return re.split(THINKING_STARTS, answer, maxsplit=1, flags=re.IGNORECASE)[0].strip()


def objects_in(reply: str) -> list[tuple[str, Any]]:
    """Each outermost object as written and as read, in order; None for one that is not JSON."""
    if len(reply) > MAX_REPLY_LENGTH:
        raise ReplyError("The reply was far too long.")
    found: list[tuple[str, Any]] = []
    position = 0
    while landmark := LANDMARK.search(reply, position):
        position = landmark.end()
        if landmark["end"]:
            # Some chat templates open the thinking themselves, so only its end is in the reply.
            found.clear()
        elif landmark["start"]:
            position = _after_thinking(reply, position)
        else:
            position, value = _read_object(reply, landmark.start())
            if value is None and (end := THINKING_ENDS.search(reply, landmark.end(), position)):
                # An abandoned draft: what follows the thinking is read afresh, but only once.
                return _objects_after_draft(reply[end.end() :])
            found.append((reply[landmark.start() : position], value))
    return found


def _objects_after_draft(rest: str) -> list[tuple[str, Any]]:
    return objects_in(THINKING_ENDS.split(rest)[-1])


def _after_thinking(reply: str, position: int) -> int:
    if end := THINKING_ENDS.search(reply, position):
        return end.end()
    raise ReplyError("The reply was cut short while the model was still thinking.")


def _read_object(reply: str, start: int) -> tuple[int, Any]:
    depth = 0
    for token in TOKEN.finditer(reply, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            mended = TOKEN.sub(_mend, reply[start : token.end()])
            try:
                return token.end(), json.loads(mended, strict=False, parse_int=float)
            except ValueError, RecursionError:
                return token.end(), None
    return len(reply), None


def _mend(token: re.Match[str]) -> str:
    if token["string"]:
        return BACKSLASH.sub(lambda escape: "\\\\" if escape["stray"] else escape[0], token[0])
    if token["fraction"]:
        return f'"{token[0]}"'
    return "" if token["spare_comma"] or token["plus"] else token[0]
