"""One try at one call. This runs in a thread of its own and never touches the database."""

import logging
import time
from dataclasses import dataclass

from grader.jobs.leases import CRASHED
from grader.judges.interface import Action, JudgeError, Reply
from grader.runs.calls.statements import DueCall
from grader.runs.judging import Judging
from predictions.json_codec import decode_json
from predictions.judgement import Judgement

logger = logging.getLogger(__name__)


@dataclass
class Attempt:
    call: DueCall
    run_id: int
    judging: Judging

    began: float = 0
    seconds: float = 0
    judgement: Judgement | None = None
    # What was paid for. An unusable reply comes with an error.
    reply: Reply | None = None
    error: JudgeError | None = None

    def make(self) -> None:
        self.began = time.time()
        try:
            self._ask()
        except JudgeError as error:
            self.error, self.reply = error, error.reply
        except Exception:
            logger.exception("A call to the judge failed.")
            self.error = JudgeError(CRASHED, Action.RETRY)
        self.seconds = time.time() - self.began

    def _ask(self) -> None:
        judge, rubric, call = self.judging.judge, self.judging.rubric, self.call
        if call.work is None:
            self.reply = judge.reflect([{"role": "user", "content": call.brief}], call.attempts)
            return
        work = decode_json(call.work)
        self.judgement = rubric.task_kind.settled(rubric, work)
        is_empty = not any(work.get(name, "").strip() for name in rubric.task_kind.answer_fields)
        if self.judgement is None and not is_empty:
            self.reply = judge.score(rubric, call.guidance, work, call.rollout, call.attempts)
            self.judgement = self.reply.judgement
