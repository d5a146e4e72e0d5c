"""Sending a file while it is still being written."""

from collections.abc import Iterable
from pathlib import Path

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from grader.projects.models import Project

CONTENT_TYPES = {
    ".csv": "text/csv",
    ".json": "application/json",
    ".jsonl": "application/jsonl",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def file_name(project: Project, ending: str) -> str:
    return f"{slugify(project.title, allow_unicode=True)[:60] or 'project'}-{ending}"


def download(name: str, chunks: Iterable[bytes]) -> StreamingHttpResponse:
    if name.endswith(".xlsx"):
        # A workbook is built on disk before its first byte, so here a full disk can still get its error page.
        chunks = list(chunks)
    return StreamingHttpResponse(
        chunks,
        content_type=CONTENT_TYPES.get(Path(name).suffix.lower(), "application/octet-stream"),
        headers={"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"},
    )
