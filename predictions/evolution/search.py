"""What a search for better guidance asks for, and what it remembers."""

from dataclasses import dataclass
from enum import StrEnum

from pydantic import BaseModel

Scores = dict[str, float]


@dataclass(frozen=True)
class Score:
    key: str
    guidance: str
    rollout: int


@dataclass(frozen=True)
class Reflect:
    """`number` counts the search's reflections from 1. The prompt holds students' work."""

    number: int
    prompt: str

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "user", "content": self.prompt}]


class Status(StrEnum):
    IN_PLAY = "in-play"
    CHOSEN = "chosen"
    # The rubric alone, where something else was chosen.
    REPLACED = "replaced"
    WORSE = "worse"
    BEATEN = "beaten"
    WITHIN_NOISE = "within-noise"
    # The judge's replies could too often not be read.
    UNREADABLE = "unreadable"


class Error(BaseModel):
    """One version's error on some marks, beside that of the rubric alone on the same ones."""

    marks: int
    # Mean distance from the person's score on a criterion, in points.
    miss: float
    plain_miss: float
    # None when the marks do not vary.
    nmse: float | None
    calibrated_nmse: float | None


class Version(BaseModel):
    """Version 0 is the rubric alone."""

    number: int
    guidance: str = ""
    parent: int | None = None
    status: Status = Status.IN_PLAY
    # How many sentences were taken out for repeating a student's words.
    removed: int = 0
    training: Error | None = None
    validation: Error | None = None
    # By item key; None where the judge failed.
    scores: dict[str, Scores | None] = {}
    # Reasons may quote the work, so they are kept only while a reflection may need them.
    reasons: dict[str, dict[str, str]] = {}


class Search(BaseModel):
    paper: bool
    # How many characters a reflection may hold.
    room: int
    # The length of the last reflection's prompt, in characters.
    reflection_length: int | None = None
    training: list[str]
    validation: list[str]
    # The marks as they stood at the start.
    marks: dict[str, Scores]
    versions: list[Version]
    rounds: int = 0
    reflections: int = 0
    # The version that the awaited reflection is about, or else the awaited scores as (version, key).
    reflecting_on: int | None = None
    awaited: list[tuple[int, str]] = []
    winner: int | None = None

    @property
    def guidance(self) -> str:
        return self.versions[self.winner or 0].guidance
