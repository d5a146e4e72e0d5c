"""The Chat Completions request in a server's own dialect, and what came back."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from grader.judges.interface import Action, JudgeError, Usage
from predictions.replies import storable

# Low enough to steady a single score, and high enough for repeated ones to differ.
TEMPERATURE = 0.7

Messages = list[dict[str, Any]]


@dataclass(frozen=True)
class Dialect:
    """The optional parameters to send. One that is not wanted is left out, never sent as null."""

    # Every local server honours this one; OpenAI's newer models refuse it, and say so.
    token_limit: str = "max_tokens"
    schema: bool = True
    temperature: float | None = None
    effort: str = ""
    # OpenAI's own: ask it not to keep the work, and to cache only the part that items share.
    no_store: bool = False
    cache_breakpoint: bool = False

    def request(
        self, model: str, messages: Messages, limit: int | None, schema: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        body: dict[str, Any] = {"model": model, "messages": messages}
        if limit and self.token_limit:
            body[self.token_limit] = limit
        if schema and self.schema:
            shape = {"name": "reply", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        if self.temperature is not None:
            body["temperature"] = self.temperature
        if self.effort:
            body["reasoning_effort"] = self.effort
        if self.no_store:
            body["store"] = False
        if self.cache_breakpoint:
            body["prompt_cache_options"] = {"mode": "explicit"}
            if messages[0]["role"] == "system":
                mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
                shared = {
                    "role": "system",
                    "content": [{"type": "text", "text": messages[0]["content"], **mark}],
                }
                body["messages"] = [shared, *messages[1:]]
        return body

    def avoiding(self, complaint: str) -> Self | None:
        """This dialect less the parameter that a refusal names, or None when it names none."""
        fallback = "max_completion_tokens" if self.token_limit == "max_tokens" else ""
        remedies: list[tuple[Any, str, dict[str, Any]]] = [
            (self.cache_breakpoint, "prompt_cache", {"cache_breakpoint": False}),
            (self.no_store, r"\bstore\b", {"no_store": False}),
            (self.temperature is not None, "temperature", {"temperature": None}),
            (self.effort, "reasoning.effort|support thinking", {"effort": ""}),
            (self.schema, "response.format|schema|structured.output|grammar", {"schema": False}),
            (self.token_limit, self.token_limit, {"token_limit": fallback}),
        ]
        for in_use, name, change in remedies:
            if in_use and re.search(name, complaint, re.IGNORECASE):
                return replace(self, **change)
        return None


@dataclass(frozen=True)
class Completion:
    text: str
    model: str
    finish_reason: str
    refused: bool
    # None when the server does not count.
    usage: Usage | None

    @classmethod
    def read(cls, body: dict[str, Any]) -> Self:
        """Trusts no field to be present or of its documented type."""
        choices = body.get("choices")
        if not isinstance(choices, list) or not choices:
            raise JudgeError("The server's answer held no reply from the model.", Action.RETRY)
        choice = _object(choices[0])
        message = _object(choice.get("message"))
        content = message.get("content")
        if isinstance(content, list):
            content = "".join(_text(_object(part).get("text")) for part in content)
        return cls(
            text=_text(content),
            model=_text(body.get("model"))[:255],
            finish_reason=_text(choice.get("finish_reason")),
            refused=bool(message.get("refusal")),
            usage=_usage(_object(body.get("usage"))),
        )


def _usage(counts: dict[str, Any]) -> Usage | None:
    read = _count(counts.get("prompt_tokens"))
    cached = _count(_object(counts.get("prompt_tokens_details")).get("cached_tokens"))
    return Usage(read, min(cached, read), _count(counts.get("completion_tokens"))) if read else None


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    return storable(value) if isinstance(value, str) else ""


def _count(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value < 10**8 else 0
