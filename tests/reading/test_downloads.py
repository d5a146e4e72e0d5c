import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from grader.judges.downloads import fetch, loaded, on_disk
from grader.judges.interface import Action, JudgeError
from predictions.reading import Encoder
from tests.support.tiny_models import save_encoder

COMMIT = "a" * 40
FILES = {"config.json": b"{}", "model.safetensors": bytes(50_000), "pytorch_model.bin": b"a pickle"}


class Hub(BaseHTTPRequestHandler):
    """As much of the Hugging Face hub as a download asks for."""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        self.server.asked.append(self.path)
        name, status = self.path.rpartition("/")[2], 200
        if "/school/model" not in self.path:
            body, status = b"", 404
        elif "/tree/" in self.path:
            listing = [
                {"type": "file", "path": path, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
                for path, data in FILES.items()
            ]
            body = json.dumps(listing).encode()
        elif "/api/" in self.path:
            body = json.dumps({"id": "school/model", "sha": COMMIT}).encode()
        else:
            body, status = FILES[name], 403 if name in self.server.refused else 200
        self.send_response(status)
        if status == 404:
            self.send_header("X-Error-Code", "RepoNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    from huggingface_hub import constants

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.refused = [], set()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_model_is_downloaded_once_with_progress_and_without_pickles(hub):
    progress = []

    folder = fetch("school/model", lambda *report: progress.append(report))
    hub.asked.clear()

    assert sorted(path.name for path in folder.iterdir()) == ["config.json", "model.safetensors"]
    assert progress[-1] == (50_002, 50_002)
    assert fetch("school/model") == folder
    assert hub.asked == []


@pytest.mark.parametrize("variable", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
def test_a_timeout_too_large_for_epoll_does_not_fail_the_download(hub, monkeypatch, variable):
    monkeypatch.setattr(f"huggingface_hub.constants.{variable}", 1_500_000_000)

    assert (fetch("school/model") / "model.safetensors").stat().st_size == 50_000


def test_a_failed_download_says_what_to_do_and_can_be_resumed(hub):
    hub.refused.add("model.safetensors")
    with pytest.raises(JudgeError, match="then resume") as caught:
        fetch("school/model")
    assert caught.value.action == Action.PAUSE
    assert on_disk("school/model") is None

    hub.refused.clear()

    assert (fetch("school/model") / "model.safetensors").stat().st_size == 50_000


@pytest.mark.parametrize("name", ["school/misspelt", "/no/such/folder"])
def test_a_wrong_name_points_to_the_setting(hub, name):
    with pytest.raises(JudgeError, match=r"neither a folder .* GRADER_ENCODER"):
        fetch(name)


def test_a_folder_is_used_as_it_is(hub, tmp_path):
    for name, data in FILES.items():
        (tmp_path / name).write_bytes(data)

    assert fetch(str(tmp_path)) == tmp_path
    assert hub.asked == []


def test_an_encoder_without_its_word_predicting_layer_is_refused(tmp_path):
    from transformers import AutoModel

    folder = save_encoder(tmp_path / "whole")
    headless = shutil.copytree(folder, tmp_path / "headless")
    AutoModel.from_pretrained(folder).save_pretrained(headless)

    assert loaded(Encoder, str(folder), "GRADER_ENCODER") is loaded(Encoder, str(folder), "GRADER_ENCODER")
    with pytest.raises(JudgeError, match="wrong kind of model for GRADER_ENCODER"):
        loaded(Encoder, str(headless), "GRADER_ENCODER")
