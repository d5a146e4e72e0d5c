"""Simulated projects, in which the truth about each item is known."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from predictions import Evidence, Fit, Mark, Rubric, fit
from predictions.reading import ENCODER_MEASURES, MEASURES
from predictions.scales import criterion_scale


@dataclass(frozen=True)
class Simulated:
    """`human` is (items, criteria)."""

    rubric: Rubric
    evidence: Evidence
    human: np.ndarray

    @property
    def totals(self) -> np.ndarray:
        return self.human @ [criterion.weight for criterion in self.rubric.criteria]

    def marks(self, count: int) -> list[Mark]:
        """On the first `count` items."""
        rows = zip(self.evidence.keys, self.human[:count].tolist(), strict=False)
        return [Mark(key, dict(zip(self.rubric.names, scores, strict=True))) for key, scores in rows]

    def fit(self, count: int, **options: Any) -> Fit:
        return fit(self.rubric, self.evidence, self.marks(count), **options)

    def with_evidence(self, **changes: Any) -> Simulated:
        return replace(self, evidence=replace(self.evidence, **changes))


def plain_rubric(criteria: int = 1, step: float | None = 1, kind: str = "score") -> Rubric:
    low, high = (-2, 2) if kind == "pair" else (0, 10)
    scales = [{"name": f"c{index}", "min": low, "max": high, "step": step} for index in range(criteria)]
    return Rubric.from_dict({"title": "Simulated", "kind": kind, "criteria": scales})


def simulate(
    rubric: Rubric,
    items: int = 300,
    *,
    rollouts: int = 3,
    judge_error: float = 0.08,
    rollout_noise: float = 0.02,
    judge_bias: float = 0.0,
    state_width: int = 0,
    text_signal: float = 0.5,
    seed: int = 0,
) -> Simulated:
    """Each item has one quality, which the person, the judge and the text all show through noise.

    Errors are shares of the scale. Most of the person's and the judge's are common to all the criteria.
    """
    random = np.random.default_rng(seed)
    criteria, answers = len(rubric.criteria), len(rubric.task_kind.answer_fields)
    own_quality = random.normal(size=(items, answers, 1))
    quality = 0.17 * (own_quality[:, 0] if answers == 1 else (own_quality[:, 0] - own_quality[:, 1]) / 2**0.5)

    def errors() -> np.ndarray:
        return 0.85 * random.normal(size=(items, 1)) + 0.5 * random.normal(size=(items, criteria))

    human = quality + 0.06 * errors()
    judge = (quality + judge_bias + judge_error * errors())[..., None]
    judge = judge + rollout_noise * random.normal(size=(items, criteria, rollouts))
    measures = random.normal(size=(items, answers, len(MEASURES)))
    measures[..., :1] += text_signal * own_quality
    states = None
    if state_width:
        shape = (items, answers, len(ENCODER_MEASURES) + state_width)
        states = random.standard_normal(shape, dtype=np.float32).astype(np.float16)
        states[..., :8] += (text_signal * own_quality).astype(np.float16)
    scales = [criterion_scale(rubric, criterion) for criterion in rubric.criteria]
    evidence = Evidence(
        keys=[f"item-{index}" for index in range(items)],
        rollouts=np.stack([scale.from_unit(judge[:, c]) for c, scale in enumerate(scales)], axis=1),
        measures=measures.astype(np.float32),
        states=states,
        signals=[frozenset()] * items,
    )
    marks = [scale.nearest(scale.from_unit(human[:, c])) for c, scale in enumerate(scales)]
    return Simulated(rubric, evidence, np.column_stack(marks))


def two_readings(shown_by: str, step: float | None, share: float, seed: int) -> tuple[Simulated, np.ndarray]:
    """A project in which `share` of the items can be read two ways, and the mask of those.

    The person takes either reading, 5 or 6 points apart. The evidence shows which items they are through
    rollouts that "split" between the readings, or a judge that sits on the "fence" only for them.
    """
    project = simulate(plain_rubric(step=step), 600, text_signal=0, seed=seed)
    random, count = np.random.default_rng([seed, 1]), len(project.human)
    double = random.random(count) < share
    if shown_by == "split":
        centre, half_gap = random.uniform(1, 9, count), np.where(double, 2.5, 0)
        centre[double] = random.uniform(4, 6, double.sum())
        sides = np.column_stack([-np.ones(count), np.ones(count), random.choice([-1, 1], count)])
        judge = centre[:, None] + half_gap[:, None] * random.permuted(sides, axis=1)
    else:
        centre = np.where(double, 5, 5 + random.choice([-1, 1], count) * random.uniform(1.5, 4, count))
        half_gap, judge = np.where(double, 3.0, 0), centre[:, None]
    human = centre + half_gap * random.choice([-1, 1], count) + random.normal(0, 0.5, count)
    rollouts = np.clip(judge + random.normal(0, 0.4, (count, 3)), 0, 10)
    scale = criterion_scale(project.rubric, project.rubric.criteria[0])
    project = replace(project, human=scale.nearest(human)[:, None])
    return project.with_evidence(rollouts=scale.nearest(rollouts)[:, None]), double
