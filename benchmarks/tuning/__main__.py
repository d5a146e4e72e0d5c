"""python -m benchmarks.tuning --dspy PYTHON

PYTHON is the interpreter of an environment that holds `dspy[litellm,optuna]`. The loopback judge's scores
are the marks plus noise, so this measures what tuning costs and says nothing of what it gains.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import django

from predictions import evolution
from predictions.evolution import Example, Reflect, Score
from predictions.judgement import Judgement
from tests.judges.tuning import RUBRIC, marked_class
from tests.support import model_calls
from tests.support.model_calls import Call
from tests.support.model_server import MODEL, ModelServer

AT_ONCE = 64
DSPY_FIELDS = re.compile(r"Your output fields are:(.*?)(Output format|All interactions)", re.DOTALL)


def noisy_judge(call: Call, guided_noise: float = 0.15) -> str | None:
    if call.is_reflection:
        return None
    lot = random.Random(zlib.crc32(call.prompt.encode()))
    noise = lot.gauss(0, guided_noise if call.guidance else 0.15)
    share = min(max(model_calls.quality(call.messages[-1]) + noise, 0), 1)
    if call.criteria:
        return model_calls.judgement(call, share)
    words = f"Score the essay with care, attempt {lot.randrange(10**6)}."
    asked = DSPY_FIELDS.search(call.messages[0])
    assert asked, "DSPy's prompts have changed shape"
    names = re.findall(r"\d+\. `(\w+)`", asked[1])
    values = {name: round(10 * share, 1) if name == "score" else words for name in names}
    if "Outputs will be a JSON object" in call.messages[0]:
        return json.dumps(values)
    return "\n\n".join(f"<{name}>\n{value}\n</{name}>" for name, value in values.items())


def tune_with_grader(url: str, examples: list[Example]) -> None:
    from grader.judges.connected import ConnectedJudge
    from grader.judges.models import Connection

    judge = ConnectedJudge(Connection(base_url=url, model=MODEL))
    works = {example.key: example.work for example in examples}

    def answer(request: Score | Reflect) -> Judgement | str | None:
        if isinstance(request, Reflect):
            return judge.reflect(request.messages).text
        return judge.score(RUBRIC, request.guidance, works[request.key], request.rollout).judgement

    with ThreadPoolExecutor(AT_ONCE) as pool:
        state, requests = evolution.start(RUBRIC, examples, room=judge.reflection_chars)
        while requests:
            state, requests = evolution.step(RUBRIC, examples, state, list(pool.map(answer, requests)))


def tune_with_dspy(python: str, optimiser: str, url: str, examples: list[Example]) -> str:
    """Returns DSPy's version."""
    marked = json.dumps([(example.work["text"], example.scores["Ideas"]) for example in examples])
    command = [python, str(Path(__file__).with_name("with_dspy.py")), optimiser, url, MODEL, str(AT_ONCE)]
    # Without this, DSPy fetches a price list from the internet.
    environment = {**os.environ, "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    done = subprocess.run(command, input=marked, env=environment, text=True, capture_output=True)
    # DSPy carries on past replies that it cannot read, which would spoil the count.
    if done.returncode or "Error" in done.stderr:
        raise SystemExit(done.stderr[-3000:])
    return done.stdout.split()[-1]


def waves(spans: list[tuple[float, float]]) -> int:
    """The longest chain of calls in which each began after the one before had ended."""
    count, free_at = 0, 0.0
    for began, ended in sorted(spans, key=lambda span: span[1]):
        if began >= free_at:
            count, free_at = count + 1, ended
    return count


def report(name: str, server: ModelServer) -> None:
    tokens = sum(len(call.prompt) for call in server.calls) // 4
    print(f"| {name} | {len(server.calls)} | {waves(server.spans)} | {tokens:,} |", flush=True)
    server.reset()


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--dspy", metavar="PYTHON", help="leave out to measure Grader alone")
    parser.add_argument(
        "--delay", type=float, default=1, help="seconds a reply: long enough to tell waves apart"
    )
    options = parser.parse_args()
    examples = marked_class(100, words=300)
    print("| Tuner | Calls | Waves | Prompt tokens |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as home, ModelServer(delay=options.delay) as server:
        os.environ.update(GRADER_HOME=home, DSPY_CACHEDIR=home, DJANGO_SETTINGS_MODULE="grader.settings")
        django.setup()
        server.script = lambda call: noisy_judge(call, guided_noise=0.05)
        tune_with_grader(server.url, examples)
        report("Grader, when no candidate can be dropped", server)
        server.script = noisy_judge
        tune_with_grader(server.url, examples)
        report("Grader", server)
        for optimiser in ("MIPROv2", "GEPA") if options.dspy else ():
            version = tune_with_dspy(options.dspy, optimiser, server.url, examples)
            report(f"DSPy {version} {optimiser}, light", server)


if __name__ == "__main__":
    main()
