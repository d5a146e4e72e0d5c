"""A class's files, read and gathered by student."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from grader.intake import limits
from grader.intake.bundles import File
from grader.intake.documents import Extract, Fault, extract
from grader.intake.entries import natural_name
from grader.intake.errors import IntakeError
from grader.intake.names import finding
from grader.intake.platforms import Origin, origins
from grader.intake.report import OnProgress

_RECEIPT_NAME = re.compile(r"[^:\n]{1,30}: (.{1,200}) \(([^()\n]{1,200})\)$", re.M)
_NOTHING_TYPED = "There is no student submission text data"
LINK = Extract(fault=Fault.UNREADABLE, note="A link was handed in. Download the work and add it here.")


@dataclass
class Submission:
    """All that one student handed in."""

    key: str
    name: str = ""
    identity: dict[str, str] = field(default_factory=dict)
    late: bool = False
    files: list[tuple[str, Extract]] = field(default_factory=list)
    earlier_attempts: list[tuple[str, Extract]] = field(default_factory=list)
    # Other names found in the files' names and headings.
    hidden: list[str] = field(default_factory=list)


def read_submissions(files: Sequence[File], on_progress: OnProgress) -> list[Submission]:
    by_owner: dict[str, list[tuple[Origin, Extract]]] = defaultdict(list)
    characters = 0
    for number, (file, origin) in enumerate(
        zip(files, origins([file.path for file in files]), strict=True), 1
    ):
        read = LINK if origin.is_link else extract(file.path, file.read)
        by_owner[origin.owner].append((origin, read))
        characters += len(read.text)
        if characters > limits.CLASS_CHARACTERS:
            raise IntakeError(f"The files hold over the limit of {limits.CLASS_CHARACTERS:,} characters.")
        on_progress("Reading files", number, len(files))
    # The assignment's title and the teacher's name are in everyone's file names and headings.
    words = Counter(word for found in by_owner.values() for word in _label_words(found))
    shared = {word for word, count in words.items() if count > max(3, len(by_owner) / 2)}
    submissions = [_gathered(found, shared) for found in by_owner.values()]
    uses = Counter(submission.key for submission in submissions)
    for owner, submission in zip(by_owner, submissions, strict=True):
        if uses[submission.key] > 1:
            # Two people under one id: neither may claim it in a gradebook.
            submission.key, submission.identity = owner[-200:], {}
    return submissions


def names_in(label: str, found: Extract, shared: Collection[str] = ()) -> list[str]:
    return [
        *finding.in_heading(found.heading, found.text),
        finding.in_file_name(PurePosixPath(label).stem, found.text, shared),
    ]


def _label_words(found: list[tuple[Origin, Extract]]) -> set[str]:
    return {word for origin, _ in found for word in finding.parts_of(f"{origin.key} {origin.file_name}")}


def _gathered(found: list[tuple[Origin, Extract]], shared: Collection[str]) -> Submission:
    first = found[0][0]
    submission = Submission(
        first.key, first.name, dict(first.identity), any(origin.late for origin, _ in found)
    )
    latest = max(origin.attempt for origin, _ in found)
    for origin, read in found:
        label = origin.file_name
        if origin.is_receipt:
            label, read = "Typed text", _from_receipt(submission, read.text)
            if not read.text:
                continue
        if origin.attempt == latest:
            submission.files.append((label, read))
        else:
            submission.earlier_attempts.append((f"{label} (attempt of {origin.attempt[:10]})", read))
        submission.hidden += names_in(label, read, shared)
    if not submission.files:
        submission.files.append(
            ("Receipt", Extract(fault=Fault.EMPTY, note="Nothing was handed in with it."))
        )
    _name(submission, first, shared)
    submission.hidden = sorted(set(submission.hidden) - {"", submission.name})
    submission.name = submission.name[:255]
    return submission


def _from_receipt(submission: Submission, receipt: str) -> Extract:
    """Blackboard's receipt names the student, and holds whatever was typed in place of a file."""
    if named := _RECEIPT_NAME.match(receipt):
        submission.name = natural_name(named[1])
        submission.key = submission.identity["login"] = named[2]
    typed = receipt.partition("\nSubmission Field:\n")[2].rpartition("\nComments:")[0].strip()
    if not typed or _NOTHING_TYPED in typed:
        return Extract()
    page = typed if "</" in typed else f"<pre>{html.escape(typed)}</pre>"
    return replace(extract("typed.html", page.encode), heading="")


def _name(submission: Submission, origin: Origin, shared: Collection[str]) -> None:
    text = "\n".join(read.text for _, read in submission.files)
    headings = "\n".join(f"{read.heading}\n{label}" for label, read in submission.files)
    if origin.platform == "canvas":
        # A text box's page is headed "Assignment: Student", even when grading is anonymous.
        typed = [read.heading.rpartition(": ")[2] for label, read in submission.files if label == "text.html"]
        submission.hidden += typed
        if origin.name:
            spelled = finding.unsquashed(origin.name, f"{headings}\n{text}")
            submission.name = natural_name(spelled.title() if spelled.islower() else spelled) or origin.name
            submission.hidden += [] if spelled else finding.fragments(origin.name, f"{headings}\n{text}")
    elif not origin.platform:
        # The file's own name first, then its folder's, for a folder to each student.
        parts = reversed(origin.key.split("/")[-2:])
        from_path = [name for part in parts if (name := finding.in_file_name(part, text, shared))]
        submission.hidden += from_path
        stated = finding.announced(text)[:1] if not from_path else []
        submission.name = max(from_path + stated, key=lambda name: " " in name, default="")
