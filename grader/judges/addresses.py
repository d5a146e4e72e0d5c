"""A model server's address and key as people type them, and whether the address is this machine."""

import ipaddress
import re
from urllib.parse import urlsplit

MAX_LENGTH = 500


class ConnectionProblem(ValueError):
    """What was typed cannot describe a connection; the message says why."""


def clean_address(typed: str) -> str:
    typed = typed.strip()
    try:
        parts = urlsplit(typed)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or len(typed) > MAX_LENGTH or not re.fullmatch(r"[!-\[\]-~]+", typed):
        raise ConnectionProblem("Give the server's address with http:// or https://. Most end in /v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ConnectionProblem("The address must hold no password, key or query. Give the key separately.")
    if "YOUR-RESOURCE" in typed:
        raise ConnectionProblem("Replace YOUR-RESOURCE in the address with your resource's name.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def clean_key(typed: str) -> str:
    if not re.fullmatch(r"[!-~]{0,8000}", typed.strip()):
        raise ConnectionProblem("The API key holds a space or an unusual character. Copy it again.")
    return typed.strip()


def host_of(base_url: str) -> str:
    return urlsplit(base_url).hostname or ""


def is_loopback(base_url: str) -> bool:
    try:
        return ipaddress.ip_address(host_of(base_url)).is_loopback
    except ValueError:
        return host_of(base_url) == "localhost"
