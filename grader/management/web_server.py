"""The server behind `grader serve`: waitress, with a plain answer when an upload finds the disk full."""

import json
import socket
from contextlib import suppress
from typing import Any

from django.core.wsgi import get_wsgi_application
from waitress import create_server
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from grader.disk import FULL_DISK, is_disk_full

THREADS = 8
# Above the 16 MB that waitress lets a slow download fall behind by, so that none waits on the disk.
RESPONSE_BYTES_IN_MEMORY = 64 << 20


def web_server(listener: socket.socket) -> Any:
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=THREADS,
        ident="Grader",
        asyncore_use_poll=True,
        connection_limit=500,
        outbuf_overflow=RESPONSE_BYTES_IN_MEMORY,
        # Django decides whether to believe them, and does so only for an https GRADER_URL.
        clear_untrusted_proxy_headers=False,
    )
    server.channel_class = _Channel
    return server


class _NoRoom(Error):
    def __init__(self, path: str) -> None:
        self.is_api = path.startswith("/api/")

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        kind = "application/json" if self.is_api else "text/plain"
        body = json.dumps({"detail": FULL_DISK}) if self.is_api else FULL_DISK
        return "507 Insufficient Storage", [("Content-Type", kind)], body.encode()


class _Body(OverflowableBuffer):
    """Once the disk is full the rest is dropped, since a browser hears no answer until it has sent all."""

    dropped = False

    def append(self, data: bytes) -> None:
        if self.dropped:
            return
        try:
            super().append(data)
        except OSError as error:
            if not is_disk_full(error):
                raise
            self.dropped = True
            with suppress(OSError):
                self.close()


class _Request(HTTPRequestParser):
    def parse_header(self, header: bytes) -> None:
        super().parse_header(header)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self.completed and self.body_rcv is not None and self.body_rcv.buf.dropped:
            self.error = _NoRoom(self.path)
        return consumed


class _Channel(HTTPChannel):
    parser_class = _Request
