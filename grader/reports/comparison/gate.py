"""The verdict as a check in a CI job, where A is the baseline and B the candidate."""

import re
from collections.abc import Mapping
from enum import IntEnum
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Outcome(IntEnum):
    """Each is the command's exit code."""

    PASS = 0
    REGRESSION = 1
    ERROR = 2
    UNDECIDED = 3


def outcome_of(report: Mapping[str, Any], margin: float) -> Outcome:
    """B may be worse than A by up to `margin`, and the whole interval must lie on one side of that."""
    if report["verdict"] is None:
        return Outcome.UNDECIDED
    if report["high"] < margin:
        return Outcome.PASS
    return Outcome.REGRESSION if report["low"] > margin else Outcome.UNDECIDED


def junit(title: str, outcome: Outcome, message: str) -> bytes:
    """One test case, which is skipped when undecided."""
    element = {Outcome.REGRESSION: "failure", Outcome.ERROR: "error", Outcome.UNDECIDED: "skipped"}.get(
        outcome
    )
    counted = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    counts = {"tests": "1"} | {name: str(int(element == kind)) for name, kind in counted.items()}
    title, message = NOT_IN_XML.sub("", title), NOT_IN_XML.sub("", message)
    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", {"name": "grader compare", **counts})
    case = SubElement(suite, "testcase", classname="grader.compare", name=title)
    if element:
        SubElement(case, element, message=message)
    SubElement(case, "system-out").text = message
    return tostring(suites, encoding="utf-8", xml_declaration=True)
