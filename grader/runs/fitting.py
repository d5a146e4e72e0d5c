"""Fitting a project to its marks, and replacing the predictions that its pages show."""

import heapq
import time
import zlib
from collections import Counter
from typing import Any

import predictions
from grader.batches import analyse_if_undercounted, batched, insert_rows, short_turn, vacuum
from grader.jobs.apart import MANY_ITEMS
from grader.judges.builtin import DEFAULT_JUDGE_MODEL, BuiltInJudge
from grader.projects.deletion import hold_undeleted
from grader.projects.marks import teaching_marks, usable_scores
from grader.projects.models import Item, Mark, Project
from grader.projects.scrubbing import request_scrub
from grader.runs import rollouts
from grader.runs.evidence import EMPTY, NO_ANSWER, Case, Cases, evidence_of
from grader.runs.models import FAILED_PRIORITY, Prediction, Standing, StoredFit
from grader.runs.results import current_fit, is_stale
from predictions import Fit
from predictions.json_codec import encode_json

# Unmarked items that a fit sees, to learn what is usual in the project.
SAMPLE_SIZE = 2000
SUGGESTIONS = 30
BATCH_SIZE = 1000
NOTHING_TO_LEARN_FROM = "There is no judge’s score and no mark to learn from yet."
COLUMNS = (
    *("fit", "item", "work_digest", "rollout_bytes", "unjudged"),
    *("score", "priority", "flags", "error", "summary_json"),
)


def refit(project: Project) -> StoredFit:
    """One at a time for each project. Pages show the old predictions until the new ones are whole."""
    started = time.monotonic()
    project = Project.objects.get(pk=project.pk)
    standing, _ = Standing.objects.get_or_create(project=project)
    cases, shown = Cases(project, standing), current_fit(project)
    if shown and _is_whole(shown) and is_stale(project, shown) and _awaits_a_run(project):
        shown.revision = project.revision
        shown.save(update_fields=["revision"])
        return shown

    keys = dict(project.items.filter(state=Item.State.READY).order_by("pk").values_list("pk", "key"))
    marks = _marks(project, keys)
    sample = set(heapq.nsmallest(SAMPLE_SIZE, keys, key=lambda pk: zlib.crc32(keys[pk].encode()))) | set(
        marks
    )
    seen = {case.item_id: case for batch in batched(sorted(sample)) for case in cases.of(batch)}
    fit = _learn(project, standing, list(seen.values()), marks)
    stored = project.fits.create(
        revision=project.revision,
        rubric_data=project.rubric_data,
        report=fit.report() if fit else {},
        suggested=_suggestions(fit, list(seen.values())),
        data=fit.to_bytes() if fit else b"",
    )
    counts: Counter[str] = Counter()
    flags: Counter[str] = Counter()
    for batch in batched(keys, BATCH_SIZE):
        known = [seen[pk] for pk in batch if pk in seen] + cases.of([pk for pk in batch if pk not in seen])
        for *_, score, _, names, _, _ in _write(stored, fit, known):
            counts.update(["unscored" if score is None else "scored", *["flagged"] * bool(names)])
            flags.update(names.split())
    stored.counts = {name: counts[name] for name in ("scored", "unscored", "flagged")} | {"flags": flags}
    if len(keys) >= MANY_ITEMS:
        vacuum(Item, Mark, Prediction)
    else:
        analyse_if_undercounted(Prediction, len(keys))
    stored.seconds = time.monotonic() - started
    stored.save(update_fields=["counts", "seconds"])
    Standing.objects.filter(pk=standing.pk).update(fit=stored)
    # A page being drawn may still hold the last fit, so that stays, unless it knows a deleted item.
    if shown is None or _is_whole(shown):
        _discard(project, kept=[stored, shown or stored])
    else:
        _discard(project, kept=[stored])
        request_scrub()
    return stored


def _awaits_a_run(project: Project) -> bool:
    """Until the evidence is gathered again under an edited rubric, its old predictions stay, as stale."""
    run = rollouts.scoring_run(project)
    return run is None or run.rubric_fingerprint != project.rubric.fingerprint


def _is_whole(fit: StoredFit) -> bool:
    return fit.predictions.count() == fit.counts["scored"] + fit.counts["unscored"]


def _marks(project: Project, keys: dict[int, str]) -> dict[int, list[predictions.Mark]]:
    shaped = rollouts.shaped_prompt(project)
    marks: dict[int, list[predictions.Mark]] = {}
    for item_id, scores in teaching_marks(project).order_by("pk").values_list("item", "scores"):
        if item_id in keys and (usable := usable_scores(project.rubric, scores)):
            marks.setdefault(item_id, []).append(predictions.Mark(keys[item_id], usable, item_id in shaped))
    return marks


def _learn(
    project: Project, standing: Standing, seen: list[Case], marks: dict[int, list[predictions.Mark]]
) -> Fit | None:
    frozen = Fit.from_bytes(bytes(standing.frozen_fit)) if standing.frozen_fit else None
    if frozen and frozen.rubric.fingerprint == project.rubric.fingerprint:
        return frozen
    usable = [case for case in seen if case.is_readable and (case.item_id in marks or not case.obstacle)]
    own_marks = [mark for case in usable for mark in marks.get(case.item_id, [])]
    if not own_marks and not any(case.scores.size for case in usable):
        return None
    boundaries = [boundary["total"] for boundary in project.boundaries]
    evidence = evidence_of(sorted(usable, key=lambda case: case.key))
    return predictions.fit(
        project.rubric,
        evidence,
        own_marks,
        method=standing.method,
        boundaries=boundaries,
        weak_judge=_has_weak_judge(project),
    )


def _has_weak_judge(project: Project) -> bool:
    """The default built-in model, on the one kind of task where leaving its scores out has been measured."""
    run = rollouts.scoring_run(project)
    is_default_model = run is not None and run.judge == BuiltInJudge(DEFAULT_JUDGE_MODEL).identity
    return is_default_model and project.rubric.kind == "score"


def _suggestions(fit: Fit | None, seen: list[Case]) -> list[int]:
    readable = {case.key: case for case in seen if case.is_readable}
    if fit is None or not readable:
        return []
    return [readable[key].item_id for key in fit.suggest(evidence_of(list(readable.values())), SUGGESTIONS)]


def _write(stored: StoredFit, fit: Fit | None, cases: list[Case]) -> list[tuple]:
    can_guess = bool(fit and stored.report["calibrated"])
    scorable = [case for case in cases if not case.obstacle and (can_guess or not case.unjudged)]
    summaries: dict[int, dict[str, Any]] = {}
    if fit and scorable:
        summaries = dict(
            zip(
                (case.item_id for case in scorable),
                fit.predict(evidence_of(scorable)).summaries(),
                strict=True,
            )
        )
    outcomes = [_outcome(case, summaries.get(case.item_id)) for case in cases]
    rows = [
        (stored.pk, case.item_id, case.digest, case.scores.tobytes(), case.unjudged, *outcome)
        for case, outcome in zip(cases, outcomes, strict=True)
    ]
    with short_turn():
        kept = hold_undeleted(case.item_id for case in cases)
        insert_rows(Prediction, COLUMNS, [row for row in rows if row[1] in kept])
    return rows


def _outcome(case: Case, summary: dict[str, Any] | None) -> tuple[float | None, float, str, str, str]:
    if summary:
        flags = f" {' '.join(summary['flags'])} " if summary["flags"] else ""
        return summary["score"], summary["priority"], flags, "", encode_json(summary).decode()
    priority = FAILED_PRIORITY if case.failed else 0
    return (
        None,
        priority,
        " empty " if case.obstacle in (EMPTY, NO_ANSWER) else "",
        case.obstacle or NOTHING_TO_LEARN_FROM,
        "",
    )


def _discard(project: Project, kept: list[StoredFit]) -> None:
    for old in project.fits.exclude(pk__in=[fit.pk for fit in kept]).only("project"):
        # In order of id, neighbours share the database's pages.
        for batch in batched(sorted(old.predictions.values_list("pk", flat=True)), BATCH_SIZE):
            with short_turn():
                Prediction.objects.filter(pk__in=batch).delete()
        old.delete()
