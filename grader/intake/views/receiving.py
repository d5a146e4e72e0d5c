"""Taking files from a browser into a folder that lasts as long as the request."""

import tempfile
import zipfile
from functools import wraps
from pathlib import Path, PurePosixPath
from typing import Any

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from grader.accounts.access import View
from grader.intake import limits
from grader.intake.errors import IntakeError
from grader.intake.text import clean
from grader.projects.models import Project

# What the form's own fields and boundaries may add to the files' size.
ENVELOPE_BYTES = 5 * limits.MB


class _Received(UploadedFile):
    path: Path

    def close(self) -> None:
        """It was closed when its last byte came."""


class _FolderHandler(FileUploadHandler):
    """Django's own handler keeps every file open, and a class has more files than macOS allows."""

    def __init__(self, request: HttpRequest, folder: str) -> None:
        super().__init__(request)
        self.folder = folder

    def new_file(self, field_name: str, file_name: str, *details: Any, **more: Any) -> None:
        super().new_file(field_name, file_name, *details, **more)
        name = PurePosixPath(clean(file_name).replace(":", "_").replace("\n", " "))
        stem = name.stem.encode()[:200].decode(errors="ignore").strip(".") or "file"
        self.path = Path(tempfile.mkdtemp(dir=self.folder), stem + name.suffix[:10])
        self.path.touch()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        with self.path.open("ab") as stream:
            stream.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        received = _Received(name=self.path.name, size=file_size)
        received.path = self.path
        return received


def receives_files(view: View) -> View:
    """Goes under `project_view`. A refused file sends the person back to the Items page with the cause."""

    @csrf_exempt
    @wraps(view)
    def receive(request: HttpRequest, project: Project, **arguments: Any) -> HttpResponseBase:
        with tempfile.TemporaryDirectory() as folder:
            try:
                size = int(request.META.get("CONTENT_LENGTH") or 0)
                limits.check_size("The upload", size - ENVELOPE_BYTES, limits.UPLOAD_BYTES)
                # The token is checked here, since checking it reads the body and would fix the handlers.
                request.upload_handlers = [_FolderHandler(request, folder)]
                return csrf_protect(view)(request, project, **arguments)
            except IntakeError as error:
                messages.error(request, str(error))
                return redirect("intake:items", project.pk)

    return receive


def received(request: HttpRequest, *fields: str) -> list[Path]:
    files = (file for field in fields for file in request.FILES.getlist(field))
    return [file.path for file in files if isinstance(file, _Received)]


def as_zip(paths: list[Path], places: list[str]) -> Path:
    """A chosen folder arrives flat. Its files' `places` say whose each is, so they are put back in them."""
    bundle = paths[0].parent.parent / "The folder.zip"
    with zipfile.ZipFile(bundle, "w") as archive:
        for path, place in zip(paths, places, strict=True):
            archive.write(path, clean(place)[:1000] or path.name)
    return bundle
