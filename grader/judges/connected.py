"""A judge on a model server."""

import hashlib
import re
from dataclasses import replace
from typing import Any

from grader.judges import faults, keys
from grader.judges.completions import TEMPERATURE, Completion, Dialect, Messages
from grader.judges.cuts import CutDetector
from grader.judges.endpoint import Endpoint
from grader.judges.interface import Action, DeadlineError, JudgeError, Reply, Usage
from grader.judges.models import Connection
from predictions.kinds import Work
from predictions.prompts import estimate_tokens, expected_reply_tokens, reply_schema, scoring_prompt
from predictions.replies import ReplyError, read_judgement, without_thinking
from predictions.rubric import Rubric

OPENAI_HOST = re.compile(r"(^|\.)(api\.openai\.com|openai\.azure\.com)$")
REFLECTION_TOKENS = 1_000
MOST_REFLECTION_CHARS = 60_000
MOST_REPLY_TOKENS = 32_000
# Some models refuse a smaller limit.
FEWEST_REPLY_TOKENS = 16
SECOND_TRY = " Keep it short, and give every criterion a number on its own scale."


class ConnectedJudge:
    deterministic = False

    def __init__(self, connection: Connection) -> None:
        self.model, self._context = connection.model, connection.context_tokens
        described = f"{connection.base_url} {connection.reasoning_effort}"
        self.identity = (
            f"{self.model[:80]}@{hashlib.sha256((self.model + described).encode()).hexdigest()[:12]}"
        )
        self.reflection_chars = MOST_REFLECTION_CHARS
        if self._context:
            self.reflection_chars = min(3 * (self._context - REFLECTION_TOKENS), MOST_REFLECTION_CHARS)
        self._endpoint = endpoint_of(connection)
        self._dialect = _dialect_of(connection)
        self._cuts = CutDetector()
        # A reasoning model needs room to think on every item, not only the one that showed it.
        self._thinks_at_length = False
        self._writes_whole_replies = False

    def score(self, rubric: Rubric, guidance: str, work: Work, rollout: int, attempt: int = 0) -> Reply:
        # An item that a capable model will not score is better shown to a person than scored blindly.
        scores_only = attempt >= 2 and not (self._writes_whole_replies or self._thinks_at_length)
        prompt = scoring_prompt(rubric, work, guidance, rollout, scores_only=scores_only)
        # A server that does not sample would give the same prompt the same reply.
        own = prompt.own + SECOND_TRY if attempt and not scores_only else prompt.own
        messages = [{"role": "system", "content": prompt.shared}, {"role": "user", "content": own}]
        if scores_only:
            # Such a model tends to repeat itself until the limit, so it gets the least room.
            reply = self._ask(messages, expected=0, attempt=0)
        else:
            reply = self._ask(messages, expected_reply_tokens(rubric), attempt, reply_schema(rubric))
        try:
            judgement = read_judgement(rubric, work, reply.text, rollout)
        except ReplyError as error:
            raise JudgeError(str(error), Action.RETRY, reply=reply) from None
        if not scores_only:
            self._writes_whole_replies = True
        return replace(reply, judgement=judgement)

    def reflect(self, messages: Messages, attempt: int = 0) -> Reply:
        """A reply that does not end fails at once: a retry would only repeat it, with a higher token limit.

        The search then sends a shorter prompt, or ends.
        """
        try:
            reply = self._ask(messages, REFLECTION_TOKENS, attempt)
        except JudgeError as error:
            answer_tokens = estimate_tokens(without_thinking(error.reply.text)) if error.reply else 0
            if isinstance(error, DeadlineError) or answer_tokens > 2 * REFLECTION_TOKENS:
                raise JudgeError(str(error), Action.FAIL, reply=error.reply) from None
            raise
        if not without_thinking(reply.text):
            raise JudgeError("The reply was empty.", Action.RETRY, reply=reply)
        return reply

    def _ask(
        self, messages: Messages, expected: int, attempt: int, schema: dict[str, Any] | None = None
    ) -> Reply:
        estimate = sum(estimate_tokens(message["content"]) for message in messages)
        # Only a prompt that is beyond doubt; the server has the last word on the rest.
        if self._context and estimate > 2.5 * self._context:
            raise JudgeError(faults.TOO_LONG_MESSAGE, Action.FAIL)
        room = (1_000 + 3 * expected) * 2 ** min(attempt, 4) * (4 if self._thinks_at_length else 1)
        completion = self._complete(messages, min(room, MOST_REPLY_TOKENS), schema)
        usage = completion.usage or Usage(estimate, 0, estimate_tokens(completion.text))
        checks: list[Usage] = []

        def count(other: Messages) -> int:
            checks.append(self._complete(other, FEWEST_REPLY_TOKENS).usage or Usage())
            return checks[-1].input_tokens

        if completion.usage:
            cut = self._cuts.is_cut(messages, estimate, usage.input_tokens, count)
        else:
            cut = bool(self._context and estimate > self._context)
        reply = Reply(completion.text, completion.model or self.model, sum(checks, usage))
        if cut:
            message = "The server cut the prompt short, so the model saw only part of the work."
            raise JudgeError(f"{message} Give the model a longer context.", Action.FAIL, reply=reply)
        if completion.finish_reason == "length" and estimate_tokens(without_thinking(reply.text)) < room / 2:
            self._thinks_at_length = True
        if problem := _unfinished(completion):
            raise JudgeError(problem, Action.RETRY, reply=reply)
        return reply

    def _complete(
        self, messages: Messages, limit: int | None, schema: dict[str, Any] | None = None
    ) -> Completion:
        """A server that refuses an optional parameter by name is asked again without it."""
        dialect = self._dialect
        while True:
            try:
                body = self._endpoint.post(
                    "/chat/completions", dialect.request(self.model, messages, limit, schema)
                )
            except faults.Refused as error:
                if error.action != Action.FAIL:
                    raise
                if limit and _blames_the_limit(error):
                    limit = None
                elif not error.too_long and (simpler := dialect.avoiding(error.words)):
                    dialect = simpler
                else:
                    raise
            else:
                self._dialect = dialect
                return Completion.read(body)


def endpoint_of(connection: Connection, deadline: float | None = None) -> Endpoint:
    key = keys.unseal(connection.sealed_key, connection.base_url)
    return Endpoint(connection.base_url, key, deadline or connection.deadline_seconds)


def _dialect_of(connection: Connection) -> Dialect:
    """What its test found; without one, the most that servers commonly take."""
    found, at_openai = connection.findings, bool(OPENAI_HOST.search(connection.host))
    return Dialect(
        token_limit=found.get("token_limit", "max_completion_tokens" if at_openai else "max_tokens"),
        schema=found.get("schema", True),
        temperature=TEMPERATURE if found.get("temperature") else None,
        effort=connection.reasoning_effort,
        no_store=at_openai,
        cache_breakpoint=at_openai,
    )


def _blames_the_limit(error: faults.Refused) -> bool:
    """The prompt may well fit: it is the room asked for the reply that does not."""
    pattern = r"max_(completion_)?tokens.{0,40}(too large|must be|maximum|>)|in the completion|output tokens"
    return bool(re.search(pattern, error.words))


def _unfinished(completion: Completion) -> str:
    if completion.refused:
        return "The model refused to answer."
    return {
        "length": "The reply was cut short at the token limit.",
        "content_filter": faults.FILTERED_MESSAGE,
        "error": "The model failed part of the way through its reply.",
    }.get(completion.finish_reason, "")
