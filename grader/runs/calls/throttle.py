"""How a lane slows down when its server pushes back, and speeds up again."""

from grader.judges.interface import JudgeError
from grader.runs.models import Lane

# Each answer regains this much of a place: a fifth more in flight with every round trip.
REGAINED = 0.2
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 30
# With the waits doubling, this outlasts a limit by the minute.
MOST_REFUSALS = 8
# A server that has never answered is more likely mistyped than busy.
MOST_FIRST_REFUSALS = 6


def note_answer(lane: Lane, now: float) -> None:
    lane.answered_at, lane.refusals, lane.reason = now, 0, ""
    if lane.limit is not None:
        lane.limit = lane.limit + REGAINED if lane.limit + REGAINED < lane.cap else None


def note_refusal(lane: Lane, error: JudgeError, began: float, now: float) -> None:
    wait = 0.0
    # Calls that were already on their way at the last slowing down say nothing new.
    if began >= lane.slowed_at:
        lane.limit, lane.slowed_at = max(lane.allowed / 2, 1), now
        lane.refusals += 1
        # While other calls are being answered, fewer at once is remedy enough.
        wait = backoff(lane.refusals) if lane.answered_at < began else 0
    wait = max(wait, error.retry_after or 0)
    lane.blocked_until = max(lane.blocked_until, now + wait)
    lane.reason = str(error)


def has_given_up(lane: Lane) -> bool:
    return lane.refusals >= (MOST_REFUSALS if lane.answered_at else MOST_FIRST_REFUSALS)


def backoff(failures: int) -> float:
    return min(FIRST_WAIT_SECONDS * 2 ** (failures - 1), LONGEST_WAIT_SECONDS)
