"""What the fixtures' generator and their tests share: the inputs, the scripted judge and the site snapshot.

The texts are the model-written samples. The marks and the judge's replies are computed from the texts.
"""

import csv
import io
import json
import tempfile
import zlib
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from django.test import Client
from filelock import FileLock

from grader.accounts.models import User
from predictions import Evidence
from tests.support import model_calls
from tests.support.model_server import ModelServer

FIXTURES_DIRECTORY = Path(__file__).parent
SECRET_KEY = "secret-key-of-the-release-fixtures"
API_KEY = "api-key-of-the-loopback-judge"
GUIDANCE = "Weigh how fully each reason is developed."
CONCERN = "The writer describes being exhausted every morning."
CONCERN_PREFIX = "Every morning at 6:15"
# An encrypted key and a run's calls are bound to the server's address, so the port cannot vary.
JUDGE_PORT = 18734
EVIDENCE_ARRAYS = ("rollouts", "measures", "states", "words")


def compute_quality(text):
    """From 0 to 1, increasing with the word count."""
    return min(len(text.split()) / 220, 1)


def compute_noise(*parts):
    """From -0.5 to 0.5, fixed for the same parts."""
    return zlib.crc32(repr(parts).encode()) % 1001 / 1000 - 0.5


def answer_call(call):
    """Scores are noise without GUIDANCE. With it, the second criterion's are a convex function of quality."""
    if call.is_reflection:
        return model_calls.guidance(GUIDANCE)
    if "answer_a" in call.sections:
        first, second = (compute_quality(call.sections[name] * 2) for name in ("answer_a", "answer_b"))
        return model_calls.judgement(call, (1 + first - second) / 2)
    reply = json.loads(model_calls.judgement(call))
    if call.guidance:
        quality = compute_quality(call.text)
        for exponent, entry in zip((1, 4), reply["criteria"].values(), strict=True):
            share = quality**exponent + 0.04 * compute_noise(call.text, exponent)
            entry["score"] = round(1 + 3 * float(np.clip(share, 0, 1)), 2)
    if call.text.startswith(CONCERN_PREFIX):
        reply["concern"] = {"risk": "distress", "quote": CONCERN_PREFIX, "reason": CONCERN}
    return json.dumps(reply)


@contextmanager
def serve_judge():
    """The lock keeps parallel test processes off JUDGE_PORT."""
    with (
        FileLock(Path(tempfile.gettempdir()) / f"grader-port-{JUDGE_PORT}.lock"),
        ModelServer(answer_call, key=API_KEY, port=JUDGE_PORT) as server,
    ):
        yield server


def take_snapshot(token):
    """Every project as the API and the grade export give it, by title."""
    client = Client(headers={"Authorization": f"Bearer {token}"})
    client.force_login(User.objects.get(username="owner"), "django.contrib.auth.backends.ModelBackend")

    def get(path):
        response = client.get(path, {"limit": 1000})
        assert response.status_code == 200, path
        return response

    snapshot = {}
    for project in get("/api/projects").json()["items"]:
        url = f"/projects/{project['id']}"
        routes = ("items", "marks", "results", "audits", "runs", "graders")
        parts = {route: get(f"/api{url}/{route}").json()["items"] for route in routes}
        parts["project"] = get(f"/api{url}").json()
        grades = get(f"{url}/export/grades.csv").getvalue().decode("utf-8-sig")
        parts["grades"] = list(csv.DictReader(io.StringIO(grades)))
        if project["kind"] == "pair":
            parts["verdict"] = get(f"/api{url}/verdict").json()
        snapshot[project["title"]] = parts
    return snapshot


def save_evidence(path, evidence):
    arrays = {name: getattr(evidence, name) for name in EVIDENCE_ARRAYS}
    signals = [" ".join(sorted(names)) for names in evidence.signals]
    np.savez_compressed(path, keys=evidence.keys, signals=signals, **arrays)


def load_evidence(path):
    with np.load(path) as stored:
        return Evidence(
            keys=stored["keys"].tolist(),
            signals=[frozenset(names.split()) for names in stored["signals"]],
            **{name: stored[name] for name in EVIDENCE_ARRAYS},
        )
