"""Turns evidence into the calibrator's inputs."""

from dataclasses import dataclass, replace

import numpy as np

from predictions.arrays import Standard
from predictions.calibration.echo import Echo
from predictions.calibration.inputs import Inputs
from predictions.calibration.judge_features import JudgeHabits, unit_rollouts
from predictions.evidence import Evidence
from predictions.reading import split_states
from predictions.rubric import Rubric


@dataclass(frozen=True)
class Features:
    """The scaling learnt from a sample of the project."""

    rubric: Rubric
    habits: JudgeHabits
    plain: Standard
    states: Standard | None
    echoes: list[Echo]

    @classmethod
    def learn(cls, rubric: Rubric, evidence: Evidence, marked_rows: np.ndarray) -> tuple[Features, Inputs]:
        """The features, and their inputs for this evidence."""
        mirrored = rubric.task_kind.mirrored
        habits = JudgeHabits.learn(unit_rollouts(rubric, evidence.rollouts), marked_rows, mirrored)
        states = None
        if evidence.states is not None and (read := has_states(evidence)).any():
            states = Standard.of(_one_per_item(evidence.states[read]), about_zero=mirrored)
        plain = Standard.of(_one_per_item(evidence.measures), about_zero=mirrored)
        features = cls(rubric, habits, plain, states, [])
        inputs = features._without_echoes(evidence)
        features = replace(
            features, echoes=[Echo.learn(inputs, False), Echo.learn(inputs, states is not None)]
        )
        return features, features._with_echoes(inputs)

    def of(self, evidence: Evidence) -> Inputs:
        return self._with_echoes(self._without_echoes(evidence))

    def _with_echoes(self, inputs: Inputs) -> Inputs:
        return replace(inputs, echoes=np.stack([echo(inputs) for echo in self.echoes], axis=1))

    def _without_echoes(self, evidence: Evidence) -> Inputs:
        if evidence.rollouts.shape[1] != len(self.rubric.criteria):
            raise ValueError("The rollouts do not match the rubric's criteria.")
        if evidence.measures.shape[1:] != (len(self.rubric.task_kind.answer_fields), len(self.plain.centre)):
            raise ValueError("These items were not measured in the way that this fit expects.")
        rollouts = unit_rollouts(self.rubric, evidence.rollouts)
        if not self.habits.heard.any():
            # A fit that was made without a judge cannot interpret one's scores.
            rollouts = np.full_like(rollouts, np.nan)
        judge, doubt = self.habits.scores(rollouts)
        plain = self.plain(_one_per_item(evidence.measures))
        return Inputs(rollouts, judge, doubt, plain, *self._encoded(evidence), echoes=np.zeros(0))

    def _encoded(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        width = 0 if self.states is None else len(self.states.centre)
        if self.states is None or evidence.states is None or evidence.states.shape[2] != width:
            read, standard = np.zeros(len(evidence), dtype=bool), np.zeros((len(evidence), width))
        else:
            read, standard = has_states(evidence), self.states(_one_per_item(evidence.states))
            standard[~read] = 0
        parts = split_states(standard)
        # Scaled so that an item's states have a squared length of about 1.
        parts.style[:] *= max(parts.style.shape[1], 1) ** -0.5
        return parts.measures, parts.style, read


def has_states(evidence: Evidence) -> np.ndarray:
    """An item that the encoder has not read has NaN for its states."""
    if evidence.states is None:
        return np.zeros(len(evidence), dtype=bool)
    return ~np.isnan(evidence.states[:, :, 0]).any(axis=1)


def _one_per_item(answers: np.ndarray) -> np.ndarray:
    first = answers[:, 0].astype(float)
    return first - answers[:, 1] if answers.shape[1] == 2 else first
