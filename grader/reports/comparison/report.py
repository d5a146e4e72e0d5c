"""The verdict's figures. Positive means that A is better."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from grader.projects.models import Item, Mark, Project
from grader.reports.audits import is_outgrown, marks_in, unfinished, verdict_audits
from grader.reports.comparison import evidence
from grader.reports.comparison.pairs import Pairs, read_pairs
from grader.reports.measured import Measured, measured_in
from grader.reports.raters import blind_marks, ceiling
from grader.runs.control import unfinished_run
from predictions import verdict
from predictions.verdict import FEWEST_MARKS, Population


@dataclass(frozen=True)
class Audited:
    """One scale's marks from a finished audit: one for each pair, NaN outside the audit."""

    pairs: Pairs
    features: np.ndarray
    marks: np.ndarray
    reach: float

    @classmethod
    def of(cls, pairs: Pairs, measured: Measured, marks: Mapping[int, Mark]) -> Audited:
        given = [
            measured.marked(marks[pk].scores) if pk in marks else None for pk in pairs.rows["id"].tolist()
        ]
        scores = np.where(pairs.drawable, np.array(given, dtype=float), np.nan)
        return cls(pairs, pairs.features(measured), scores, measured.ends[1])

    def sample(self, rows: list[int] | slice) -> tuple[Population, np.ndarray, np.ndarray, float]:
        drawable, features, marks = self.pairs.drawable[rows], self.features[rows], self.marks[rows]
        marked = ~np.isnan(marks)
        population = Population.of(features[drawable], ties=int((~drawable).sum()))
        return population, features[marked], marks[marked], self.reach

    def count(self, rows: list[int] | slice) -> int:
        return int((~np.isnan(self.marks[rows])).sum())

    def estimate(self, rows: list[int] | slice, alpha: float) -> dict[str, Any]:
        """Empty where the audit holds too few of these rows."""
        if self.count(rows) < max(1, min(FEWEST_MARKS, self.pairs.drawable[rows].sum())):
            return {}
        found = verdict.estimate_preference(*self.sample(rows), alpha)
        return {"verdict": found.winner, **asdict(found)}


EVERY_PAIR = slice(None)


def verdict_report(project: Project) -> dict[str, Any]:
    pairs, total = read_pairs(project), Measured(project.rubric, None)
    judged, reach = pairs.judged(total), total.ends[1]
    audit, marks = _audit(project, pairs)
    audited, alpha = Audited.of(pairs, total, marks), audit["error_rate"]
    found = audited.estimate(EVERY_PAIR, alpha)
    scales = measured_in(project.rubric)
    return {
        **(found or dict.fromkeys(("verdict", "estimate", "low", "high"))),
        "audit_size": audited.count(EVERY_PAIR),
        "failed": pairs.failures.total(),
        "confidence": round(1 - alpha, 9),
        "scale": reach,
        "pairs": len(pairs.rows),
        "identical": int(pairs.rows["identical"].sum()),
        "held": project.items.filter(state=Item.State.HELD).count(),
        "failures": {kind: pairs.failures[kind] for kind in evidence.FAILURES},
        "audit": audit,
        "judge": evidence.judge_summary(judged, reach),
        "people": evidence.tally(audited.marks) if found else None,
        "more_marks": _more_marks(audited, audit) if found.get("verdict") == "undecided" else None,
        "a_versus_a": verdict.false_winner_rate(*audited.sample(EVERY_PAIR)[1:])
        if audited.count(EVERY_PAIR) >= FEWEST_MARKS
        else None,
        "order": evidence.order_effect(pairs, total),
        "length": {
            "judge": evidence.length_effect(pairs, judged, evidence.TIE_SHARE * reach),
            "people": evidence.length_effect(pairs, audited.marks),
        },
        "criteria": [
            _part(each.name, Audited.of(pairs, each, marks), pairs.judged(each), EVERY_PAIR, alpha)
            for each in scales[1:]
        ],
        "slices": {
            column: [_part(name, audited, judged, rows, alpha) for name, rows in groups.items()]
            for column, groups in pairs.groups.items()
        },
        "reviewers": ceiling(scales[0], list(blind_marks(project).values())),
    }


def _audit(project: Project, pairs: Pairs) -> tuple[dict[str, Any], dict[int, Mark]]:
    """How the audit stands, and its marks once they are all in: nobody may look at half of them."""
    audits = verdict_audits(project)
    drawn = Item.objects.filter(audits__in=audits, state=Item.State.READY).count()
    marks = marks_in(project, audits)
    frame = pairs.rows["id"][pairs.drawable].tolist()
    state = "finished" if len(marks) == drawn else "open" if unfinished(project, audits) else "off-scale"
    if not audits or is_outgrown(audits[0], frame):
        state = "outgrown" if audits else "none"
    if state == "finished" and unfinished_run(project):
        # Each batch of scores would move the interval, and give another look at it.
        state = "judging"
    marks = marks if state == "finished" else {}
    audit = {
        "state": state,
        "draws": [audit.plan["size"] for audit in audits],
        "undrawn": len(frame) - drawn,
        "error_rate": audits[-1].plan["error_rate"] if audits else verdict.error_rate(0),
        "next_error_rate": verdict.error_rate(len(audits)),
        "seen_before": sum(not mark.blind for mark in marks.values()),
        "both_bad": sum(mark.both_bad for mark in marks.values()),
    }
    return audit, marks


def _more_marks(audited: Audited, audit: Mapping[str, Any]) -> int | None:
    if not audit["undrawn"]:
        return None
    needed = verdict.marks_to_settle(*audited.sample(EVERY_PAIR), audit["next_error_rate"])
    return min(max(needed, FEWEST_MARKS), audit["undrawn"])


def _part(
    name: str, audited: Audited, judged: np.ndarray, rows: list[int] | slice, alpha: float
) -> dict[str, Any]:
    return {
        "name": name,
        "scale": audited.reach,
        "pairs": len(judged[rows]),
        "audit_size": audited.count(rows),
        "judge": evidence.judge_summary(judged[rows], audited.reach),
        **audited.estimate(rows, alpha),
    }
