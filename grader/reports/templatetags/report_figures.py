"""Showing a figure with its interval."""

from collections.abc import Mapping
from typing import Any

from django import template

from grader.formatting import percent, signed, two_places

register = template.Library()

FORMS = {"plain": two_places, "signed": signed, "share": percent}


@register.inclusion_tag("reports/figure.html")
def figure(found: Mapping[str, float] | None, form: str = "plain") -> dict[str, Any]:
    return {name: FORMS[form](value) for name, value in (found or {}).items()}


@register.inclusion_tag("reports/interval.html")
def interval(part: Mapping[str, Any], extent: float) -> dict[str, Any]:
    """An estimate on a line from -`extent` to `extent`. Places are percentages of its length."""
    places = {name: f"{50 + 50 * part[name] / extent:.2f}%" for name in ("low", "estimate", "high")}
    return {**places, "verdict": part["verdict"]}


@register.inclusion_tag("reports/tally.html")
def tally(counts: Mapping[str, int]) -> dict[str, Any]:
    """B's wins are on the left, as its side of the scale is."""
    whole = counts["a"] + counts["tie"] + counts["b"] or 1
    b, a = 100 * counts["b"] / whole, 100 * counts["a"] / whole
    return {"counts": counts, "b_width": f"{b:.2f}%", "a_start": f"{100 - a:.2f}%", "a_width": f"{a:.2f}%"}
