"""Plots for templates: Plotly for the large ones, inline SVG for those in lists."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import template
from django.utils.html import format_html

from predictions.json_codec import encode_json

register = template.Library()

WIDTH, HEIGHT, GAP = 96, 22, 1
BAR_ROOM, BAR_FOOT = 28, 42


@register.simple_tag
def plot(figure: Mapping[str, Any], description: str) -> str:
    """The page must load js/plots.js, which draws it."""
    data = encode_json(figure).decode()
    return format_html(
        '<div class="plot" role="img" aria-label="{}" data-figure="{}"></div>', description, data
    )


@register.simple_tag
def small_distribution(bars: Sequence[float], description: str = "How likely each score is") -> str:
    """Bars from the lowest score to the highest, in the colour of the text around them."""
    slot, tallest = WIDTH / len(bars), max(bars) or 1
    outline = "".join(
        f"M{place * slot:.1f} {HEIGHT}v-{max(bar / tallest * HEIGHT, 0.6):.1f}h{slot - GAP:.1f}V{HEIGHT}z"
        for place, bar in enumerate(bars)
    )
    return format_html(
        '<svg class="small-distribution" role="img" aria-label="{0}" width="{1}" height="{2}" '
        'viewBox="0 0 {1} {2}" preserveAspectRatio="none"><path fill="currentColor" d="{3}"/></svg>',
        description,
        WIDTH,
        HEIGHT,
        outline,
    )


@register.simple_tag
def chance_bar(chance: float, tallest: float) -> str:
    """One choice's bar, with its chance written above. A flat distribution is not stretched to look sure."""
    height = max(BAR_ROOM * chance / max(tallest, 0.5), 2)
    return format_html(
        '<svg class="chance" aria-hidden="true"><rect width="100%" rx="2" y="{}" height="{}"/>'
        '<text x="50%" y="{}">{}</text></svg>',
        f"{BAR_FOOT - height:.1f}",
        f"{height:.1f}",
        f"{BAR_FOOT - height - 4:.1f}",
        f"{chance:.0%}" if chance >= 0.02 else "",
    )


@register.filter
def shade(chance: float | None, tallest: float) -> int:
    """From 0 to 5, for a class name: the page's policy allows no style attribute."""
    return round(5 * chance / max(tallest, 0.25)) if chance else 0
