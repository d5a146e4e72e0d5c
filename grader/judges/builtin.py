"""The judge that needs no key: a small open model on this machine. It is weak, and gives scores only."""

import json
import math
from typing import Any

import numpy as np
from django.conf import settings

from grader.judges.builtin_model import ChatModel, Tokens
from grader.judges.builtin_questions import briefing, heading_of, question
from grader.judges.downloads import loaded
from grader.judges.interface import Action, JudgeError, Reply, Usage
from predictions.judgement import Judgement
from predictions.kinds import Work
from predictions.rubric import Rubric

DEFAULT_JUDGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

REFLECTION_TOKENS = 96
# A part of a long work shorter than this says too little to score.
SHORTEST_PART = 256


class BuiltInJudge:
    """Making one is free: the model is fetched and loaded at the first call, once for the process."""

    deterministic = True
    reflection_chars = 6000

    def __init__(self, model_name: str = "") -> None:
        self.model_name = model_name or settings.GRADER_JUDGE_MODEL or DEFAULT_JUDGE_MODEL
        self.identity = f"built-in:{self.model_name}"

    def score(self, rubric: Rubric, guidance: str, work: Work, rollout: int, attempt: int = 0) -> Reply:
        model, kind = self._model(), rubric.task_kind
        shown = kind.shown(work, rollout)
        background = [name for name in kind.fields if shown.get(name) and name not in kind.answer_fields]
        shared = [
            model.open_system + model.tokens(briefing(rubric, guidance)) + model.open_user,
            model.tokens(_sections(shown, background)),
        ]
        questions = [question(rubric, criterion) for criterion in rubric.criteria]
        asked = [
            (
                model.tokens(each.ask) + model.open_reply + model.tokens(each.lead),
                [model.tokens(option)[-1] for option in each.options],
            )
            for each in questions
        ]
        answers = model.tokens(_sections(shown, list(kind.answer_fields)))
        shared_size = sum(map(len, shared))
        room = model.context - shared_size - max(len(tokens) for tokens, _ in asked)
        odds = [model.odds(shared, part, asked) for part in _parts(rubric, answers, room)]

        scores = {}
        for criterion, each, by_part in zip(rubric.criteria, questions, zip(*odds, strict=True), strict=True):
            expected = float(np.mean(by_part, axis=0) @ list(each.options.values()))
            if not math.isfinite(expected):
                raise JudgeError("The built-in judge gave no score for this work.", Action.FAIL)
            scores[criterion.name] = min(max(round(expected, 6), criterion.min), criterion.max)
        said = Judgement({name: [score] for name, score in scores.items()})
        return Reply(
            text=json.dumps(scores, ensure_ascii=False),
            model=self.model_name,
            usage=Usage(input_tokens=shared_size + len(answers)),
            judgement=kind.interpret(rubric, work, rollout, said),
        )

    def reflect(self, messages: list[dict[str, Any]], attempt: int = 0) -> Reply:
        model = self._model()
        system = "\n\n".join(message["content"] for message in messages if message["role"] == "system")
        brief = "\n\n".join(message["content"] for message in messages if message["role"] != "system")
        prompt = [
            *model.open_system,
            *model.tokens(system),
            *model.open_user,
            *model.tokens(brief),
            *model.open_reply,
        ]
        if len(prompt) + REFLECTION_TOKENS > model.context:
            raise JudgeError("The errors to reflect on are too long for the built-in judge.", Action.FAIL)
        text, written = model.write(prompt, REFLECTION_TOKENS)
        return Reply(text, self.model_name, Usage(input_tokens=len(prompt), output_tokens=written))

    def _model(self) -> ChatModel:
        return loaded(ChatModel, self.model_name, "GRADER_JUDGE_MODEL")


def _sections(work: Work, fields: list[str]) -> str:
    return "".join(f"{heading_of(name)}:\n{work.get(name, '')}\n\n" for name in fields)


def _parts(rubric: Rubric, answers: Tokens, room: int) -> list[Tokens]:
    """Work that is too long is scored in equal parts, unless its score is about how the parts relate."""
    if len(answers) <= room:
        return [answers]
    if not rubric.task_kind.is_prose or room < SHORTEST_PART:
        raise JudgeError(
            "This item and the rubric together are too long for the built-in judge. "
            "Connect a model, or grade with no judge.",
            Action.FAIL,
        )
    return [part.tolist() for part in np.array_split(answers, math.ceil(len(answers) / room))]
