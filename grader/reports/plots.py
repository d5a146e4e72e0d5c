"""The reports' Plotly figures."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

Figure = dict[str, Any]

GUIDE = {"mode": "lines", "line": {"color": "var(--muted)", "width": 1, "dash": "dot"}, "hoverinfo": "skip"}


def suggested_against_human(scale: Mapping[str, Any]) -> Figure:
    """Dots that would hide each other are drawn as one larger one."""
    low, high = scale["ends"]
    grain = (high - low) / 100
    digits = max(0, -math.floor(math.log10(grain)))
    dots = zip(scale["dots"]["human"], scale["dots"]["suggested"], strict=True)
    places = Counter((human, round(suggested, digits)) for human, suggested in dots)
    reach = {"range": [low - 4 * grain, high + 4 * grain], "zeroline": False}
    dotted = {
        "mode": "markers",
        "x": [human for human, _ in places],
        "y": [suggested for _, suggested in places],
        "customdata": list(places.values()),
        "marker": {
            "size": [min(8 * count**0.5, 26) for count in places.values()],
            "color": "var(--accent-text)",
            "opacity": 0.65,
            "line": {"width": 0},
        },
        "hovertemplate": "Marked %{x}, suggested %{y:.3~g} (%{customdata})<extra></extra>",
    }
    return _figure(
        [{**GUIDE, "x": [low, high], "y": [low, high]}, dotted], "Your mark", "Suggested", reach, reach
    )


def reliability(points: Sequence[Mapping[str, Any]]) -> Figure:
    widths, held = [point["width"] for point in points], [point["held"] for point in points]
    band = {
        "mode": "none",
        "x": widths + widths[::-1],
        "y": [each["high"] for each in held] + [each["low"] for each in held[::-1]],
        "fill": "toself",
        "fillcolor": "var(--accent-soft)",
        "hoverinfo": "skip",
    }
    line = {
        "mode": "lines+markers",
        "x": widths,
        "y": [each["value"] for each in held],
        "line": {"color": "var(--accent)"},
        "hovertemplate": "Said %{x:.0%}, held %{y:.0%}<extra></extra>",
    }
    axis = {"range": [0, 1.02], "tickformat": ".0%"}
    traces = [band, {**GUIDE, "x": [0, 1], "y": [0, 1]}, line]
    return _figure(traces, "How sure it said it was", "How often it held your mark", axis, axis)


def errors_remaining(remaining: Mapping[str, Any]) -> Figure:
    by_chance = {**GUIDE, "x": [0, remaining["drafts"]], "y": [remaining["now"], 0]}
    in_order = {
        "mode": "lines",
        "x": remaining["reviewed"],
        "y": remaining["left"],
        "line": {"color": "var(--accent)"},
        "hovertemplate": "Review %{x:,}: about %{y:,.0f} left<extra></extra>",
    }
    axis = {"rangemode": "tozero"}
    return _figure([by_chance, in_order], "Items reviewed", "Errors likely to remain", axis, axis)


def _figure(traces: list[Any], x_title: str, y_title: str, x_axis: Figure, y_axis: Figure) -> Figure:
    axes = {"xaxis": {"title": {"text": x_title}, **x_axis}, "yaxis": {"title": {"text": y_title}, **y_axis}}
    return {"data": traces, "layout": {"showlegend": False, **axes}}
