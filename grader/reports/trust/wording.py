"""The trust page's figures in a teacher's words, and the same against the industry's limits."""

from collections.abc import Mapping
from typing import Any

from grader.formatting import percent, points, two_places
from predictions.agreement import LIMITS, MEETS, MISSES, Figure, difference, standing

Scale = Mapping[str, Any]

# Name, what it is called, and how it is written.
FIGURES = (
    ("exact", "Exact agreement", "share"),
    ("adjacent", "Within one level", "share"),
    ("kappa", "Quadratic weighted kappa", "plain"),
    ("ccc", "Concordance (CCC)", "plain"),
    ("correlation", "Pearson’s r", "plain"),
    ("nmse", "Squared error over variance (NMSE)", "plain"),
    ("difference", "Mean difference, in points", "signed"),
    ("standardised_difference", "Standardised mean difference", "signed"),
)
STAGES = {
    "average": "Guessing the average",
    "length": "Length alone",
    "measures": "Text measures, no judge",
    "measures+encoder": "Text measures and encoder, no judge",
    "raw-judge": "The judge’s score as given",
    "judge-alone": "… adjusted to your marks",
    "aggregator": "… through the paper’s network",
    "judge": "… with text measures",
    "judge+encoder": "… and the encoder",
    "final": "Grader’s estimate",
}
STANDINGS = {MEETS: ("Meets it", "good"), MISSES: ("Falls short", "bad")}
CHOSEN = {
    "imported": "imported",
    "suggested": "picked for you by Grader",
    "random": "drawn at random",
    "picked": "picked by a person",
}
LEFT_OUT = {
    "sighted": "made with the suggestion in view",
    "flagged": "from the flagged queue",
    "shaped": "that the judge’s guidance was written from",
    "unscored": "on items with no suggestion",
}


def badge(name: str, found: Mapping[str, float] | None) -> dict[str, str]:
    result = standing(name, Figure(**found) if found else None)
    words, tone = STANDINGS.get(result, (result.capitalize(), ""))
    return {"words": words, "tone": tone}


def sentence(scale: Scale, sample: Mapping[str, Any] | None, compares: bool, whom: str = "you") -> str:
    if not sample:
        return "No marks to check against yet."
    count, figures = sample["count"], sample["figures"]

    def of_all(hits: float) -> str:
        return f"all {count:,}" if round(hits) == count > 1 else f"{round(hits):,} of {count:,}"

    if scale["has_levels"]:
        exact, adjacent = (of_all(figures[name]["value"] * count) for name in ("exact", "adjacent"))
        words = f"Matched {whom} on {exact}" + (
            "." if exact == adjacent else f", within one level on {adjacent}."
        )
    elif not scale["tolerance"]:
        words = f"Matched {whom} on {of_all(sample['close'])}."
    else:
        reach = points(scale["tolerance"])
        words = f"Within {reach} point{'s' * (reach != '1')} of {whom} on {of_all(sample['close'])}."
    gap = figures["difference"]
    if gap and (gap["low"] > 0 or gap["high"] < 0):
        habits = ("to favour A", "to favour B") if compares else ("to be generous", "to be harsh")
        words += f" Tends {habits[gap['value'] < 0]}, by about {points(abs(gap['value']))}."
    return words


def overall(sample: Mapping[str, Any] | None) -> dict[str, str]:
    """The limit on kappa, or on its twin where a scale has no levels."""
    figures = sample["figures"] if sample else {}
    return badge("kappa", figures.get("kappa", figures.get("ccc")))


def figure_rows(scale: Scale) -> list[dict[str, Any]]:
    own, audit, people = ((scale[name] or {}).get("figures", {}) for name in ("all", "audit", "ceiling"))
    rows = [
        {"label": label, "form": form, "own": own[name], "audit": audit.get(name), "people": people.get(name)}
        | _against_limit(name, own[name], form)
        for name, label, form in FIGURES
        if name in own
    ]
    name = "kappa" if "kappa" in own else "ccc"
    if own.get(name) and people.get(name):
        gap = vars(difference(Figure(**own[name]), Figure(**people[name])))
        label = f"{'Kappa' if name == 'kappa' else 'CCC'}, less that of two people"
        rows.append(
            {"label": label, "form": "signed", "own": gap} | _against_limit("below_ceiling", gap, "signed")
        )
    return rows


def stage_rows(scale: Scale) -> list[dict[str, Any]]:
    errors = scale["stages"]["errors"] if scale["stages"] else {}
    return [
        {"name": name, "label": label, "error": errors[name]}
        for name, label in STAGES.items()
        if name in errors
    ]


def sample_words(chosen: Mapping[str, int]) -> str:
    """How the marks were chosen."""
    if len(chosen) == 1:
        return f", {CHOSEN[next(iter(chosen))]}"
    return f": {breakdown(chosen, CHOSEN)}"


def breakdown(counts: Mapping[str, int], words: Mapping[str, str]) -> str:
    return ", ".join(f"{counts[name]:,} {phrase}" for name, phrase in words.items() if counts.get(name))


def _against_limit(name: str, found: Mapping[str, float] | None, form: str) -> dict[str, Any]:
    if name not in LIMITS:
        return {}
    least, most = LIMITS[name]
    limit = f"{percent(least) if form == 'share' else two_places(least)} or more"
    return {"limit": f"within ±{most:g}" if most == -least else limit, "badge": badge(name, found)}
