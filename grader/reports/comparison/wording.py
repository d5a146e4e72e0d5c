"""The verdict in words, for the page and the command line alike."""

from collections.abc import Mapping
from typing import Any

from grader.formatting import counted, signed
from grader.projects.models import Project

FAILURES = {
    "a_empty": "{a} gave no answer",
    "b_empty": "{b} gave no answer",
    "both_empty": "Neither gave an answer",
    "a_longer": "The judge failed, and {a} wrote more",
    "b_longer": "The judge failed, and {b} wrote more",
    "same_length": "The judge failed, on answers of one length",
}
LEFT_OUT = {
    "only_a": "only in the file of {a}",
    "only_b": "only in the file of {b}",
    "ambiguous": "whose rows repeat or disagree",
}


def names(project: Project) -> dict[str, str]:
    """A system's own name always comes with its side, since the sign of every score depends on that."""
    given = {"A": project.name_a, "B": project.name_b}
    return {
        side.lower(): side if name.upper() == side else f"{side} ({name})" for side, name in given.items()
    }


def headline(project: Project, report: Mapping[str, Any]) -> str:
    if report["verdict"] in ("a", "b"):
        return f"{names(project)[report['verdict']]} is better"
    return "Undecided" if report["verdict"] else "No verdict yet"


def explanation(report: Mapping[str, Any]) -> str:
    if report["verdict"] is None:
        return {
            "none": "A verdict needs people’s labels on a random sample, because the judge may be biased.",
            "open": "The verdict comes when every pair in the audit has its label.",
            "off-scale": "Some audit labels no longer fit the rubric. Undo them in History to relabel.",
            "judging": "The audit is labelled. The verdict comes when the run is finished or cancelled.",
            "outgrown": "Pairs were added or changed after the audit was drawn, so it needs drawing again.",
            "finished": "Too few of the audit’s pairs are left in the project. Extend it.",
        }[report["audit"]["state"]]
    estimate, low, high = (signed(report[name]) for name in ("estimate", "low", "high"))
    return (
        f"People’s mean preference over all {report['pairs']:,} pairs is {estimate} "
        f"({100 * report['confidence']:g}% interval {low} to {high}), "
        f"from {report['audit_size']:,} audit labels. "
        f"The scale runs from −{report['scale']:g} to +{report['scale']:g}; positive means that A is better."
    )


def lean(project: Project, report: Mapping[str, Any]) -> str:
    judge = report["judge"]
    if judge is None:
        return "No judge has scored these pairs."
    side = "neither side" if not judge["lean"] else names(project)["a" if judge["lean"] > 0 else "b"]
    return f"The judge’s uncorrected lean is {signed(judge['lean'])}, toward {side}. That is not a verdict."


def what_would_settle_it(report: Mapping[str, Any]) -> str:
    more = report["more_marks"]
    if more is None:
        return ""
    if more > 0.8 * report["audit"]["undrawn"]:
        return f"Any difference is too small to show without labelling most of the rest: about {more:,} more."
    return f"About {more:,} more labels would settle it, if the difference is as large as it now seems."


def failures(project: Project, report: Mapping[str, Any]) -> list[tuple[str, int]]:
    counts = report["failures"]
    return [
        (words.format(**names(project)), counts[kind]) for kind, words in FAILURES.items() if counts[kind]
    ]


def left_out(project: Project, counts: Mapping[str, int]) -> str:
    parts = [
        f"{counted(counts[kind], 'question')} {words.format(**names(project))}"
        for kind, words in LEFT_OUT.items()
        if counts[kind]
    ]
    advice = " If a system crashed on a question, give it an empty answer, so that the failure counts."
    is_missing = counts["only_a"] or counts["only_b"]
    return f"Left out of this comparison: {'; '.join(parts)}.{advice if is_missing else ''}" if parts else ""
