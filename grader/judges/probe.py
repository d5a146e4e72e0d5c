"""Asks a server for its models, and learns what a model honours from what it sends back.

Many servers accept a parameter and ignore it, so a status of 200 proves nothing. No work is sent.
"""

import math
import time
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.utils import timezone

from grader.judges import faults
from grader.judges.completions import Completion, Dialect
from grader.judges.connected import FEWEST_REPLY_TOKENS, endpoint_of
from grader.judges.interface import Action, JudgeError
from grader.judges.models import EFFORTS, Connection
from predictions.replies import storable

LIST_SECONDS = 15
CALL_SECONDS = 90
MOST_MODELS = 5_000
ROOM = 600
# A word that no prompt mentions: a model can only write it if the schema reached it.
SCHEMA_WORD = "quillwort"
SCHEMA = {
    "type": "object",
    "properties": {"word": {"type": "string", "enum": [SCHEMA_WORD]}},
    "required": ["word"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class ListedModel:
    name: str
    context_tokens: int | None
    input_price: float | None
    output_price: float | None


@dataclass(frozen=True)
class Findings:
    reported_model: str
    seconds: float
    counts_tokens: bool
    token_limit: str
    schema: bool
    temperature: bool
    efforts: list[str]


def list_models(connection: Connection) -> list[ListedModel]:
    rows = endpoint_of(connection, LIST_SECONDS).get("/models").get("data")
    rows = rows[:MOST_MODELS] if isinstance(rows, list) else []
    named = [row for row in rows if isinstance(row, dict) and isinstance(row.get("id"), str)]
    return sorted(map(_listed, named), key=lambda model: model.name)


def run_test(connection: Connection) -> None:
    """Stores the findings on the connection, or raises JudgeError."""
    findings = asdict(_Probe(connection).findings())
    connection.findings, connection.tested_at = findings, timezone.now()
    # An edit made while the test ran has made its findings someone else's.
    unchanged = Connection.objects.filter(
        pk=connection.pk, base_url=connection.base_url, model=connection.model
    )
    unchanged.update(findings=findings, tested_at=connection.tested_at)


class _Probe:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._until = connection, time.monotonic() + Connection.TEST_SECONDS
        self._model, self._effort = connection.model, connection.reasoning_effort

    def findings(self) -> Findings:
        dialect = Dialect(token_limit=self._token_limit())
        began = time.monotonic()
        plain = self._ask(dialect, "Reply with the one word OK.")
        seconds = time.monotonic() - began
        efforts = [effort for effort in EFFORTS if self._accepts(replace(dialect, effort=effort))]
        if self._effort in efforts:
            dialect = replace(dialect, effort=self._effort)
        shaped = self._try(dialect, "Reply with one word, as JSON.", schema=SCHEMA)
        return Findings(
            reported_model=plain.model,
            seconds=round(seconds, 2),
            counts_tokens=plain.usage is not None,
            token_limit=dialect.token_limit,
            schema=bool(shaped and SCHEMA_WORD in shaped.text),
            temperature=self._honours_temperature(dialect),
            efforts=efforts,
        )

    def _token_limit(self) -> str:
        for name in ("max_tokens", "max_completion_tokens"):
            try:
                reply = self._ask(
                    Dialect(token_limit=name), "Count from 1 to 40 in words.", FEWEST_REPLY_TOKENS
                )
            except faults.Refused as error:
                if _ran_out(error):
                    return name
                if error.action != Action.FAIL:
                    raise
            else:
                if reply.finish_reason == "length" or (reply.usage and reply.usage.output_tokens <= 20):
                    return name
        return ""

    def _accepts(self, dialect: Dialect) -> bool:
        try:
            self._ask(dialect, "Reply with the one word OK.", FEWEST_REPLY_TOKENS)
        except faults.Refused as error:
            if error.action == Action.PAUSE or error.blameless:
                raise
            return _ran_out(error)
        return True

    def _honours_temperature(self, dialect: Dialect) -> bool:
        """At 0 the replies repeat, and at 1 they do not."""

        def words(temperature: float) -> str | None:
            reply = self._try(replace(dialect, temperature=temperature), "Write six unrelated nouns.")
            return reply.text if reply else None

        cold = words(0)
        return cold is not None and words(0) == cold and any(words(1) not in (cold, None) for _ in range(2))

    def _try(
        self, dialect: Dialect, question: str, schema: dict[str, Any] | None = None
    ) -> Completion | None:
        try:
            return self._ask(dialect, question, schema=schema)
        except faults.Refused as error:
            if error.action == Action.PAUSE or error.blameless:
                raise
            return None

    def _ask(
        self, dialect: Dialect, question: str, limit: int = ROOM, schema: dict[str, Any] | None = None
    ) -> Completion:
        body = dialect.request(self._model, [{"role": "user", "content": question}], limit, schema)
        if (left := self._until - time.monotonic()) > 0:
            endpoint = endpoint_of(
                self._connection, min(left, CALL_SECONDS, self._connection.deadline_seconds)
            )
            try:
                return Completion.read(endpoint.post("/chat/completions", body))
            except JudgeError:
                if time.monotonic() < self._until:
                    raise
        raise JudgeError(
            f"The test did not finish within {Connection.TEST_SECONDS} seconds. If the model was still "
            "loading, test again. A slow model can be used untested.",
            Action.RETRY,
        )


def explained(error: JudgeError) -> str:
    """For a call that held no work, the server's own words are safe to show."""
    words = error.words[:400] if isinstance(error, faults.Refused) else ""
    return f"{error} It said: {words}" if words else str(error)


def _ran_out(error: faults.Refused) -> bool:
    """Some reasoning models answer a limit that they reach with an error."""
    return "limit was reached" in error.words


def _listed(row: dict[str, Any]) -> ListedModel:
    # vLLM and OpenRouter state the context; OpenRouter also gives prices, for one token.
    context = _positive(row.get("max_model_len") or row.get("context_length"))
    pricing = row["pricing"] if isinstance(row.get("pricing"), dict) else {}
    prices = [_positive(pricing.get(name)) for name in ("prompt", "completion")]
    per_million = [None if price is None else round(price * 1e6, 6) for price in prices]
    return ListedModel(storable(row["id"])[:255], int(context) if context else None, *per_million)


def _positive(value: Any) -> float | None:
    try:
        number = float(value)
    except TypeError, ValueError, OverflowError:
        return None
    return number if math.isfinite(number) and 0 <= number < 10**9 else None
