"""The statements that run up to a hundred times a second. The ORM took longer to build them than to run."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from grader.runs.models import Lane, Run


class DueCall(NamedTuple):
    id: int
    prompt_id: int
    guidance: str
    rollout: int
    attempts: int
    setbacks: int
    troubled_at: float
    brief: str
    # As JSON, with names removed. None for a reflection, and for work since left out or replaced.
    work: str | None


def hold_lane(lane_id: int | None) -> Lane | None:
    """Until the transaction ends, nobody else claims or stores a call in this lane."""
    lock = connection.ops.for_update_sql(no_key=True) if connection.features.has_select_for_update else ""
    names = [field.attname for field in Lane._meta.concrete_fields]
    columns = ", ".join(map(connection.ops.quote_name, names))
    rows = _rows(f"SELECT {columns} FROM runs_lane WHERE id = %s {lock}", lane_id)
    return Lane.from_db(connection.alias, names, rows[0]) if rows else None


def save_lane(lane: Lane) -> None:
    changing = ("limit", "slowed_at", "blocked_until", "answered_at", "refusals", "reason")
    changes = ", ".join(f'"{name}" = %s' for name in changing)
    _rows(
        f"UPDATE runs_lane SET {changes} WHERE id = %s", *(getattr(lane, name) for name in changing), lane.pk
    )


def calls_in_flight(lane: Lane) -> list[tuple[int, int, str]]:
    """Each one's id, run and claim."""
    return _rows(
        "SELECT id, run_id, claim FROM runs_call WHERE state = 'running'"
        " AND (SELECT lane_id FROM runs_run WHERE runs_run.id = run_id) = %s",
        lane.pk,
    )


def running_runs(lane: Lane) -> list[Run]:
    """With what their budgets need; the one that was served longest ago comes first.

    A run waits while names are being removed from its project.
    """
    needed = {"id", "turn", "budget", "token_budget", "dearest_cost", "dearest_tokens", *Run.TALLIES}
    names = [field.attname for field in Run._meta.concrete_fields if field.attname in needed]
    query = (
        f"SELECT {', '.join(names)} FROM runs_run WHERE state = 'running' AND lane_id = %s"
        " AND NOT EXISTS (SELECT 1 FROM intake_namechange n WHERE n.project_id = runs_run.project_id)"
    )
    return [
        Run.from_db(connection.alias, names, row) for row in _rows(f"{query} ORDER BY served_at", lane.pk)
    ]


def due_calls(run: Run, now: float, count: int) -> list[DueCall]:
    """Calls that the server failed on come last: only the others can tell whether it is broken."""
    rows = _rows(
        "SELECT c.id, c.prompt_id, p.guidance, c.rollout, c.attempts, c.setbacks, c.troubled_at, c.brief,"
        " CASE WHEN i.state = 'ready' AND i.digest = c.work_digest THEN COALESCE(i.redacted, i.work) END"
        " FROM (SELECT * FROM runs_call WHERE state = 'waiting' AND run_id = %s AND not_before <= %s"
        " ORDER BY not_before, id LIMIT %s) c"
        " JOIN runs_prompt p ON p.id = c.prompt_id LEFT JOIN projects_item i ON i.id = c.item_id"
        " ORDER BY c.not_before, c.id",
        *(run.pk, now, count),
    )
    return [DueCall(*row) for row in rows]


def claim_calls(call_ids: Sequence[int], token: str) -> None:
    if call_ids:
        slots = ", ".join(["%s"] * len(call_ids))
        _rows(f"UPDATE runs_call SET state = 'running', claim = %s WHERE id IN ({slots})", token, *call_ids)


def add_to_run(run_id: int, added: Mapping[str, float], at_least: Mapping[str, float]) -> None:
    """Both are keyed by column."""
    greatest = "MAX" if connection.vendor == "sqlite" else "GREATEST"
    changes = [f"{name} = {name} + %s" for name in added] + [
        f"{name} = {greatest}({name}, %s)" for name in at_least
    ]
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    _rows(
        f"UPDATE runs_run SET served_at = %s, {', '.join(changes)} WHERE id = %s",
        *(now, *added.values(), *at_least.values(), run_id),
    )


def _rows(sql: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall() if cursor.description else []
