"""Whose a file is, from the name that a learning platform gave it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from statistics import median

_CANVAS = re.compile(
    r"(?P<name>\w*?)(?P<late>_LATE)?_(?P<id>[1-9]\d*)_(?P<rest>(?:text|link)\.html|[1-9]\d*_.+)"
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?P<rest>(?:text|link)\.html|\d+_.+)"
)
_MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]*)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)")
_BLACKBOARD = re.compile(r"(?P<who>.+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
RECEIPT = "receipt.txt"
LONGEST_PATH = 1000


@dataclass(frozen=True)
class Origin:
    # The same for all files of one student.
    owner: str
    key: str
    file_name: str
    platform: str = ""
    name: str = ""
    identity: dict[str, str] = field(default_factory=dict)
    late: bool = False
    attempt: str = ""
    is_receipt: bool = False
    is_link: bool = False


def origins(paths: Sequence[str]) -> list[Origin]:
    """Read together, because a name that is ambiguous alone is seldom so beside its neighbours."""
    paths = [path[-LONGEST_PATH:] for path in paths]
    found = [_moodle(path) or _blackboard(path) for path in paths]
    canvas = _canvas([path for path, origin in zip(paths, found, strict=True) if not origin])
    return [origin or canvas.get(path) or _loose(path) for path, origin in zip(paths, found, strict=True)]


def _loose(path: str) -> Origin:
    stem = path.removesuffix(PurePosixPath(path).suffix)
    return Origin(stem, stem[-200:], PurePosixPath(path).name)


def _moodle(path: str) -> Origin | None:
    match = _MOODLE.search(path) if "_assignsubmission_" in path else None
    if not match:
        return None
    number, name = match["id"][:200], match["name"].replace("_", " ").strip()
    identity = {"platform": "moodle", "id": number}
    return Origin(
        f"moodle {number}", number, match["file"], "moodle", "" if name == "Participant" else name, identity
    )


def _blackboard(path: str) -> Origin | None:
    match = _BLACKBOARD.fullmatch(PurePosixPath(path).name) if "_attempt_" in path else None
    if not match:
        return None
    # A user name may have underscores of its own, in which case the receipt corrects this.
    login = match["who"].rpartition("_")[2][:200] or match["who"][:200]
    return Origin(
        f"blackboard {match['who']}",
        login,
        match["file"] or RECEIPT,
        "blackboard",
        identity={"platform": "blackboard", "login": login},
        attempt=match["time"],
        is_receipt=not match["file"],
    )


def _canvas(paths: list[str]) -> dict[str, Origin]:
    readings = {path: _canvas_readings(PurePosixPath(path).name) for path in paths}
    sure = [len(options[0].key) for options in readings.values() if len(options) == 1]

    def likeliest(options: list[Origin]) -> Origin:
        return min(options, key=lambda origin: abs(len(origin.key) - median(sure))) if sure else options[0]

    found = {
        path: options[0] if len(options) == 1 else likeliest(options)
        for path, options in readings.items()
        if options
    }
    # "jane_2026_3_essay.docx" beside "tom_2026_3_essay.docx" is not Canvas: no two people share an id.
    names = defaultdict(set)
    for origin in found.values():
        names[origin.owner].add(origin.name)
    return {path: origin for path, origin in found.items() if len(names[origin.owner]) == 1}


def _canvas_readings(file_name: str) -> list[Origin]:
    """Both the student's name and the file's own may hold numbers between underscores."""
    if match := _CANVAS_ANONYMOUS.fullmatch(file_name):
        return [_canvas_origin(f"anon_{match['id']}", "", {}, match)]
    readings: list[Origin] = []
    start = 0
    while len(readings) < 3 and (match := _CANVAS.fullmatch(file_name, start)):
        name = file_name[: match.end("name")]
        if name != name.lower():
            break
        readings.append(_canvas_origin(match["id"], name, {"id": match["id"]}, match))
        start = match.end("id")
    return readings


def _canvas_origin(key: str, name: str, identity: dict[str, str], match: re.Match[str]) -> Origin:
    rest = match["rest"]
    return Origin(
        f"canvas {key}",
        key[:200],
        rest if rest in ("text.html", "link.html") else rest.partition("_")[2],
        "canvas",
        name,
        {"platform": "canvas", **identity},
        late=bool(match["late"]),
        is_link=rest == "link.html",
    )
