"""The full distribution of one item's total, as a Plotly figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from predictions.distribution import BarDistribution
from predictions.rubric import Rubric

MOST_BARS = 100

Trace = dict[str, Any]


def distribution_figure(
    rubric: Rubric,
    distribution: BarDistribution,
    summary: Mapping[str, Any],
    *,
    rollouts: Sequence[float],
    marks: Sequence[tuple[str, float]],
) -> dict[str, Any]:
    """`distribution` has one row. `rollouts` are the judge's totals, and `marks` are people's, by name."""
    is_binned = not distribution.stepped or len(distribution.values) > MOST_BARS
    if is_binned:
        distribution = distribution.histogram(MOST_BARS // 2)
    values, chances = distribution.values, distribution.probs[0]
    top, width = float(chances.max()), float(np.diff(values).min())
    inside = (values >= summary["low"] - 1e-6) & (values <= summary["high"] + 1e-6)
    peaks = [int(np.abs(values - peak).argmin()) for peak in summary["peaks"]]
    if is_binned:
        # A peak is found on other bins than these, so it may lie beside the tallest bar.
        peaks = [
            max(range(max(at - 1, 0), min(at + 2, len(values))), key=lambda bar: chances[bar]) for at in peaks
        ]
    traces = [
        _bars("90% likely", values[inside], chances[inside], width, "var(--accent)"),
        _bars("Less likely", values[~inside], chances[~inside], width, "var(--accent-faint)")
        | {"showlegend": False},
        _dots("Peak", values[peaks], chances[peaks] + 0.06 * top, "triangle-down", "var(--accent-text)"),
        _dots("Estimate", [summary["score"]], [-0.07 * top], "triangle-up", "var(--text)"),
        _dots(
            "Judge",
            rollouts,
            _stacked(rollouts, -0.16 * top, top),
            "circle-open",
            "var(--warn)",
        ),
        _dots(
            "Mark",
            [total for _, total in marks],
            [-0.07 * top] * len(marks),
            "diamond",
            "var(--good)",
        )
        | {"text": [name for name, _ in marks], "hovertemplate": "%{text}: %{x:.4~g}<extra></extra>"},
    ]
    step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.25) if top / step <= 5)
    title = "Total" if len(rubric.criteria) > 1 else rubric.names[0]
    layout = {
        "height": 290,
        "barmode": "overlay",
        "xaxis": {
            "title": {"text": f"← B better · {title} · A better →" if rubric.task_kind.mirrored else title},
            "range": [rubric.min_total - 0.7 * width, rubric.max_total + 0.7 * width],
            "showgrid": False,
            "zeroline": False,
            **({"tickvals": values.tolist()} if len(values) <= 21 else {}),
        },
        "yaxis": {"tickformat": ".0%", "tickvals": np.arange(0, top + step, step).tolist()},
    }
    return {"data": [trace for trace in traces if trace["x"]], "layout": layout}


def _bars(name: str, values: np.ndarray, chances: np.ndarray, width: float, colour: str) -> Trace:
    return {
        "type": "bar",
        "name": name,
        "x": values.round(4).tolist(),
        "y": chances.round(5).tolist(),
        "width": 0.86 * width,
        "marker": {"color": colour, "cornerradius": 3},
        "hovertemplate": "%{x:.4~g}: %{y:.1%}<extra></extra>",
    }


def _dots(name: str, scores: Any, heights: Any, symbol: str, colour: str) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": [float(score) for score in scores],
        "y": [float(height) for height in heights],
        "marker": {"symbol": symbol, "size": 10, "color": colour},
        "hovertemplate": f"{name}: %{{x:.4~g}}<extra></extra>",
    }


def _stacked(scores: Sequence[float], first: float, top: float) -> list[float]:
    """Equal scores would hide each other."""
    return [first - 0.05 * top * scores[:place].count(score) for place, score in enumerate(scores)]
