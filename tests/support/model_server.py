"""A scriptable OpenAI-compatible server on loopback, for tests and benchmarks.

    with ModelServer(script=lambda call: SERVER_ERROR if call.number == 1 else None) as server:
        ...  # server.url, server.calls, server.peak

A script gets each Call and returns an Answer, the reply's text, or None for an ordinary reply; it may
be async. `python -m tests.support.model_server --delay 0.2` prints its address and serves until it is
stopped; GET /stats there gives the counts, and DELETE /stats zeroes them.
"""

import argparse
import asyncio
import contextlib
import inspect
import json
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path

from tests.support import model_calls
from tests.support.model_calls import Answer, Call

MODEL = "loopback-judge"
CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Quirks:
    """How a kind of server departs from the plain protocol."""

    rejects: tuple = ()
    ignores: tuple = ()
    # Refused unless reasoning is switched off.
    rejects_while_reasoning: tuple = ()
    efforts: tuple = ("none", "minimal", "low", "medium", "high")
    context: int | None = None
    cuts_silently: bool = False
    errors_in_a_list: bool = False
    reports_usage: bool = True


PLAIN = Quirks()
QUIRKS = {
    "plain": PLAIN,
    "openai": Quirks(rejects=("max_tokens", "n", "stop"), rejects_while_reasoning=("temperature",)),
    "openai-always-reasoning": Quirks(rejects=("max_tokens", "n", "temperature"), efforts=("low", "high")),
    "ollama": Quirks(ignores=("max_completion_tokens", "n"), context=4096, cuts_silently=True),
    "deaf": Quirks(ignores=("response_format", "temperature", "max_tokens", "max_completion_tokens")),
    "vllm": Quirks(context=8192),
    "anthropic": Quirks(ignores=("response_format",), rejects=("reasoning_effort",)),
    "gemini": Quirks(rejects=("store", "logprobs", "n"), errors_in_a_list=True),
    "bare": Quirks(
        rejects=("response_format", "max_completion_tokens", "reasoning_effort", "store"), reports_usage=False
    ),
}


class ModelServer:
    def __init__(self, script=None, *, delay=0.0, quirks=PLAIN, key=None, port=0, log=None):
        self.script, self.delay, self.quirks, self.key, self.port = script, delay, quirks, key, port
        self.log = log
        self.model = MODEL
        self.in_flight = 0
        self.reset()

    def reset(self):
        self.calls = []
        # When each call began and ended, on the monotonic clock.
        self.spans = []
        self.peak = 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def start(self):
        """Starts serving; after `stop`, on the same port again."""
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(ready)), daemon=True)
        self._thread.start()
        assert ready.wait(60), "the model server did not start"
        return self

    def stop(self):
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    def stats(self):
        spans = self.spans or [(0, 0)]
        seconds = max(end for _, end in spans) - min(start for start, _ in spans)
        busy = sum(end - start for start, end in spans)
        counts = {"calls": len(self.calls), "in_flight": self.in_flight, "peak": self.peak}
        return {**counts, "seconds": seconds, "busy_seconds": busy, "spans": self.spans}

    async def _serve(self, ready):
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._connection, "127.0.0.1", self.port, backlog=2048)
        self.port = server.sockets[0].getsockname()[1]
        ready.set()
        await self._stopping.wait()
        server.close()

    async def _connection(self, reader, writer):
        gone = (ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError)
        with contextlib.suppress(*gone), contextlib.closing(writer):
            while True:
                request, *lines = (
                    (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
                )
                headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                method, path, _ = request.split()
                answer = await self._route(method, path, headers, body)
                if answer.disconnect:
                    return
                await self._send(writer, answer)

    async def _route(self, method, path, headers, body):
        if path.endswith("/stats"):
            if method == "DELETE":
                self.reset()
            return Answer(body=json.dumps(self.stats()))
        if path == "/v1/chat/completions":
            return await self._chat(Call(len(self.calls) + 1, headers, json.loads(body)))
        if path != "/v1/models":
            return model_calls.error(404, "Not found.")
        if self._refuses(headers):
            return model_calls.WRONG_KEY
        stated = None if self.quirks.cuts_silently else self.quirks.context
        models = [
            {"id": name, "object": "model", "max_model_len": stated} for name in (MODEL, "another-model")
        ]
        return Answer(body=json.dumps({"object": "list", "data": models}))

    def _refuses(self, headers):
        return self.key and headers.get("authorization") != f"Bearer {self.key}"

    async def _chat(self, call):
        began = time.monotonic()
        self.calls.append(call)
        if self.log:
            print(json.dumps(call.body), file=self.log, flush=True)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            answer = self._rejection(call) or (self.script and self.script(call))
            if inspect.isawaitable(answer):
                answer = await answer
            if not isinstance(answer, Answer):
                answer = Answer(self._ordinary(call) if answer is None else answer)
            if answer.body is None:
                answer = replace(answer, body=self._completion(call, answer))
            elif answer.status >= 400 and self.quirks.errors_in_a_list:
                answer = replace(answer, body=f"[{answer.body}]")
            delay = self.delay if answer.delay is None else answer.delay
            await asyncio.sleep(began + delay - time.monotonic())
            return answer
        finally:
            self.in_flight -= 1
            self.spans.append((began, time.monotonic()))

    def _rejection(self, call):
        quirks, effort = self.quirks, call.body.get("reasoning_effort")
        if self._refuses(call.headers):
            return model_calls.WRONG_KEY
        for name in quirks.rejects + (quirks.rejects_while_reasoning if effort != "none" else ()):
            if name in call.body:
                return model_calls.unsupported(name)
        if effort and effort not in quirks.efforts:
            return model_calls.unsupported("reasoning_effort")
        too_long = quirks.context and len(call.prompt) // CHARACTERS_PER_TOKEN > quirks.context
        return model_calls.TOO_LONG if too_long and not quirks.cuts_silently else None

    def _honoured(self, call, name):
        return None if name in self.quirks.ignores else call.body.get(name)

    def _ordinary(self, call):
        wanted = self._honoured(call, "response_format") or {}
        if "json_schema" in wanted and not call.criteria:
            properties = wanted["json_schema"]["schema"]["properties"]
            return json.dumps({name: shape.get("enum", [""])[0] for name, shape in properties.items()})
        if not call.criteria and not call.is_reflection and self._honoured(call, "temperature") != 0:
            return f"Sample {call.number}. {model_calls.ordinary(call)}"
        return model_calls.ordinary(call)

    def _completion(self, call, answer):
        content, finish_reason = answer.content, answer.finish_reason
        limit = self._honoured(call, "max_completion_tokens") or self._honoured(call, "max_tokens")
        if limit and content and len(content) > limit * CHARACTERS_PER_TOKEN:
            content, finish_reason = content[: limit * CHARACTERS_PER_TOKEN], "length"
        message = {"role": "assistant", "content": content, "refusal": answer.refusal}
        completion = {
            "id": f"chatcmpl-{call.number}",
            "object": "chat.completion",
            "created": 0,
            "model": answer.model or (self.model if call.body["model"] == MODEL else call.body["model"]),
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        }
        if self.quirks.reports_usage:
            read = len(call.prompt) // CHARACTERS_PER_TOKEN
            read = answer.prompt_tokens or min(read, self.quirks.context or read)
            written = len(content or "") // CHARACTERS_PER_TOKEN
            usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
            completion["usage"] = usage
        return json.dumps(completion)

    async def _send(self, writer, answer):
        body = answer.body.encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(body), **answer.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        head = f"HTTP/1.1 {answer.status} Scripted\r\n{lines}\r\n".encode()
        writer.write(head if answer.drip else head + body)
        for index in range(len(body) if answer.drip else 0):
            await asyncio.sleep(answer.drip)
            writer.write(body[index : index + 1])
            await writer.drain()
        await writer.drain()


def main():
    parser = argparse.ArgumentParser(description="Serve scripted model replies on loopback.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0, help="seconds before each reply")
    parser.add_argument("--quirks", choices=QUIRKS, default="plain")
    parser.add_argument("--reply", help="answer every call with this text")
    parser.add_argument("--log", type=Path, help="append each request to this file, one a line")
    options = parser.parse_args()
    log = options.log and options.log.open("a")
    server = ModelServer(
        lambda call: options.reply,
        delay=options.delay,
        quirks=QUIRKS[options.quirks],
        port=options.port,
        log=log,
    )
    with server, contextlib.suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
