"""HTTP to one model server: only its own key goes to it, and every call ends by its deadline."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from threading import Thread
from typing import Any

import httpx2
import openai

from grader.judges import faults
from grader.judges.addresses import host_of, is_loopback
from grader.judges.interface import Action, DeadlineError, JudgeError
from predictions.json_codec import decode_json, encode_json

CONNECT_SECONDS = 10
MAX_RESPONSE_BYTES = 20_000_000

# OPENAI_LOG would otherwise write requests to the log.
logging.getLogger("openai").setLevel(logging.WARNING)


class Endpoint:
    def __init__(self, base_url: str, key: str, deadline: float) -> None:
        self.host, self._key, self._deadline = host_of(base_url), key, deadline
        http = httpx2.Client(
            follow_redirects=False,
            # A proxy named in the environment must not see work that was meant to stay on this machine.
            trust_env=not is_loopback(base_url),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            event_hooks={"request": [self._set_headers], "response": [self._bound_body]},
        )
        self._client = openai.OpenAI(
            base_url=base_url,
            api_key="set-for-each-request",
            timeout=httpx2.Timeout(deadline + 1, connect=CONNECT_SECONDS),
            max_retries=0,
            http_client=http,
        )

    def get(self, path: str) -> dict[str, Any]:
        return self._exchange(lambda: self._client.get(path, cast_to=httpx2.Response))

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        # The SDK's typed methods would check nothing in the reply, and cost twice the CPU.
        content = encode_json(body)
        return self._exchange(lambda: self._client.post(path, content=content, cast_to=httpx2.Response))

    def _exchange(self, send: Callable[[], httpx2.Response]) -> dict[str, Any]:
        try:
            response = _within(self._deadline, send)
        except openai.APIStatusError as error:
            response = error.response
        except (TimeoutError, openai.APIConnectionError, httpx2.HTTPError) as error:
            raise self._lost(error.__cause__ or error) from None
        try:
            body = decode_json(response.content.decode(errors="replace"))
        except ValueError, RecursionError:
            body = faults.loosely_parsed(response.text)
        if response.is_success and not isinstance(body, dict):
            raise JudgeError(
                "The server answered with something other than a model's reply, such as a web page. "
                "Check the connection's address.",
                Action.RETRY,
            )
        if not response.is_success or (body.get("error") and not body.get("choices")):
            raise faults.classify(response.status_code, body, response.headers, self._key)
        return body

    def _lost(self, cause: BaseException) -> JudgeError:
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            advice = "Check that it is running, and the connection's address."
            if "CERTIFICATE" in str(cause):
                advice = "Its certificate is not trusted."
            message = f"The model server at {self.host} cannot be reached. {advice}"
            return JudgeError(message, Action.RETRY, blameless=True)
        if isinstance(cause, TimeoutError | httpx2.TimeoutException):
            message = f"The model gave no whole reply within {self._deadline:g} seconds."
            return DeadlineError(message, Action.RETRY, overloaded=True)
        message = "The connection to the model server broke before its reply was whole."
        return JudgeError(message, Action.RETRY, overloaded=True)

    def _set_headers(self, request: httpx2.Request) -> None:
        """Replaces them all, since the SDK adds whatever the OPENAI_* variables hold."""
        headers = {
            "Host": request.url.netloc.decode(),
            "User-Agent": "Grader",
            "Accept": "application/json",
            "Accept-Encoding": "identity",
        }
        if request.content:
            headers |= {"Content-Type": "application/json", "Content-Length": str(len(request.content))}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        request.headers = httpx2.Headers(headers)

    def _bound_body(self, response: httpx2.Response) -> None:
        response.stream = _BoundedStream(response.stream, time.monotonic() + self._deadline)


class _BoundedStream(httpx2.SyncByteStream):
    """Lets go of a reply that never ends, after its caller has stopped waiting."""

    def __init__(self, stream: Any, until: float) -> None:
        self._stream, self._until = stream, until

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._stream:
            size += len(chunk)
            if size > MAX_RESPONSE_BYTES or time.monotonic() > self._until:
                raise httpx2.ReadError("The reply does not end.")
            yield chunk

    def close(self) -> None:
        self._stream.close()


def _within(seconds: float, send: Callable[[], httpx2.Response]) -> httpx2.Response:
    """The SDK's timeout starts again with each byte, and does not cover looking up the host."""
    outcome: Future[httpx2.Response] = Future()

    def run() -> None:
        try:
            outcome.set_result(send())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, name="model-call", daemon=True).start()
    return outcome.result(seconds)
