"""Fetches the local models from Hugging Face, with progress, and loads each once."""

import errno
import io
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Lock, Thread
from typing import Any

from grader.judges.interface import Action, JudgeError
from predictions.reading.local_models import clamp_hub_timeouts

# Weights in other formats can run code when they are loaded.
WANTED = ["*.safetensors", "*.json", "*.txt", "*.model", "*.jinja"]
IN_SUBFOLDERS = ["*/*"]
REPORT_SECONDS = 0.5

_models: dict[tuple[object, str], Any] = {}
_loading = Lock()


def fetch(model_name: str, on_progress: Callable[[int, int], None] | None = None) -> Path:
    """The folder that holds the model, given a Hugging Face name or a folder.

    `on_progress(done_bytes, total_bytes)` is called on the caller's thread, and only during a download.
    """
    if folder := on_disk(model_name):
        return folder
    try:
        folder = _download(model_name, on_progress or (lambda done, total: None))
    except _DownloadError as error:
        raise JudgeError(_advice(model_name, error.__cause__), Action.PAUSE) from error
    if not _is_complete(folder):
        raise JudgeError(
            f"{model_name} is not a model that Grader can run: it needs a config.json and safetensors "
            "weights. Correct GRADER_ENCODER or GRADER_JUDGE_MODEL, then restart Grader.",
            Action.PAUSE,
        )
    return folder


def loaded[Model](kind: Callable[[Path], Model], model_name: str, setting: str) -> Model:
    """The process's one copy of a model, fetched if need be. `setting` is where a person names it."""
    with _loading:
        if (kind, model_name) not in _models:
            folder = fetch(model_name)
            try:
                _models[kind, model_name] = kind(folder)
            except Exception as error:
                raise JudgeError(
                    f"{model_name} is damaged, or is the wrong kind of model for {setting}. Correct that "
                    "setting, or delete the model from the Hugging Face cache, then restart Grader.",
                    Action.PAUSE,
                ) from error
        return _models[kind, model_name]


def on_disk(model_name: str) -> Path | None:
    """Never uses the network."""
    from huggingface_hub import snapshot_download

    if _is_complete(folder := Path(model_name).expanduser()):
        return folder
    try:
        folder = Path(
            snapshot_download(
                model_name, allow_patterns=WANTED, ignore_patterns=IN_SUBFOLDERS, local_files_only=True
            )
        )
    except OSError, ValueError:
        return None
    return folder if _is_complete(folder) else None


class _DownloadError(Exception):
    """Tells the hub's failures from those of the caller's `on_progress`."""


def _download(model_name: str, on_progress: Callable[[int, int], None]) -> Path:
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    clamp_hub_timeouts()
    bars: list[tqdm] = []

    class SilentBar(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **{**kwargs, "file": io.StringIO(), "disable": False})
            if self.unit == "B":
                bars.append(self)

    def work() -> None:
        try:
            folder = snapshot_download(
                model_name, allow_patterns=WANTED, ignore_patterns=IN_SUBFOLDERS, tqdm_class=SilentBar
            )
            result.set_result(Path(folder))
        except Exception as error:
            result.set_exception(error)

    result: Future[Path] = Future()
    thread = Thread(target=work, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(REPORT_SECONDS)
        if total := max((bar.total or 0 for bar in bars), default=0):
            on_progress(int(min(max(bar.n for bar in bars), total)), int(total))
    if error := result.exception():
        raise _DownloadError from error
    return result.result()


def _is_complete(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


def _advice(model_name: str, error: BaseException | None) -> str:
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    settings = "GRADER_ENCODER or GRADER_JUDGE_MODEL"
    if isinstance(error, HFValidationError | RepositoryNotFoundError):
        return (
            f"{model_name} is neither a folder that holds a model nor a public model on Hugging Face. "
            f"Correct {settings}, then restart Grader."
        )
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
        return (
            f"The model {model_name} could not be saved ({error.strerror}). Free some disk space, or set "
            "HF_HOME to a folder that Grader may write to, then resume."
        )
    return (
        f"The model {model_name} could not be downloaded. Check that this machine can reach huggingface.co, "
        f"then resume. With no internet, copy the model's folder here and name it in {settings}."
    )
