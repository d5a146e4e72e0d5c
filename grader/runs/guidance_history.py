"""Each version of a project's guidance in a teacher's words, with what changed in it."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from grader.projects.models import Project
from grader.runs.models import PromptVersion
from predictions.evolution import Status

Origin = PromptVersion.Origin
MOST_SHOWN = 24
# Matching word by word is quadratic at worst, so longer texts are matched by sentence.
MOST_WORDS_MATCHED = 800
LEAST_LIKENESS = 0.5

VERDICTS = {
    Status.CHOSEN: "Did best on your marks.",
    Status.REPLACED: "Learned guidance did clearly better.",
    Status.WORSE: "Dropped: no better than the rubric alone, once both are corrected from your marks.",
    Status.BEATEN: "Dropped: another attempt did at least as well.",
    Status.WITHIN_NOISE: "Not adopted: its gain could be luck.",
    Status.UNREADABLE: "Dropped: too many of the judge's replies could not be read.",
}


@dataclass(frozen=True)
class Entry:
    version: PromptVersion
    title: str
    verdict: str
    in_use: bool
    # The text in pieces, each "same", "added" or "removed" against the version it came from.
    changes: list[tuple[str, str]]

    @property
    def error(self) -> dict | None:
        """On marks that it had not seen, if it got that far."""
        return self.version.outcome.get("validation") or self.version.outcome.get("training")


def history(project: Project, in_use: PromptVersion | None) -> list[Entry]:
    """The newest first."""
    versions = project.prompt_versions.select_related("parent", "author").order_by("-pk")[:MOST_SHOWN]
    return [
        Entry(
            version,
            title=_title(version),
            verdict=_verdict(project, version),
            in_use=version == in_use,
            changes=changes(version.parent.guidance if version.parent else "", version.guidance),
        )
        for version in versions
    ]


def source_of(version: PromptVersion | None) -> str:
    if version is None:
        return ""
    who = version.author.username if version.author else "an owner"
    sources: dict[str, str] = {
        Origin.LEARNED: "Learned from your marks",
        Origin.EDITED: f"{'Set' if version.guidance else 'Switched off'} by {who}",
        Origin.REUSED: "Reused from another project",
        Origin.FROZEN: "Part of a frozen grader",
    }
    return sources[version.origin]


def changes(before: str, after: str) -> list[tuple[str, str]]:
    if not before:
        return [("same", after)] if after else []
    short = len(f"{before} {after}".split()) <= 2 * MOST_WORDS_MATCHED
    old, new = (re.findall(r"\S+\s*" if short else r"[^.\n]+[.\s]*|[.\s]+", text) for text in (before, after))
    old_words, new_words = ([piece.strip() for piece in text] for text in (old, new))
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=not short)
    if matcher.ratio() < LEAST_LIKENESS:
        # Stray words that two different texts share would only shred them both.
        return [("removed", before + "\n"), ("added", after)] if after else [("removed", before)]
    pieces = []
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        pieces += [("same", added)] if action == "equal" else [("removed", removed), ("added", added)]
    return [(kind, text) for kind, text in pieces if text]


def _title(version: PromptVersion) -> str:
    if version.origin != Origin.LEARNED:
        return source_of(version)
    number = version.outcome.get("number")
    return f"Attempt {number}" if number else "The rubric alone"


def _verdict(project: Project, version: PromptVersion) -> str:
    if version.origin != Origin.LEARNED:
        return "Not yet checked against this project's marks." if version.guidance else ""
    verdict = VERDICTS.get(version.outcome.get("status"), "")
    if not version.guidance and version.outcome.get("status") == Status.CHOSEN:
        has_failed = version.outcome.get("reflections_failed")
        verdict = (
            "Kept: there was nothing else to try." if has_failed else "Kept: no attempt did clearly better."
        )
    earlier = version.rubric_fingerprint != project.rubric.fingerprint
    return f"{verdict} That was with an earlier rubric." if earlier else verdict
