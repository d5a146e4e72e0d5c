"""A frozen grader as a JSON file: data alone, with no code, key, address, student text or item id."""

import base64
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from grader.exports.errors import ExportError
from grader.judges.models import Source
from predictions.fitting import Method
from predictions.rubric import Name, Number, Prose, Rubric

MAX_BYTES = 30_000_000

VersionName = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]*$")]
ModelName = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class FrozenJudge(_Part):
    source: Source
    # As it was asked for, and as the server named it in its replies.
    model: ModelName = ""
    reported_models: Annotated[list[ModelName], Field(max_length=100)] = []

    @property
    def label(self) -> str:
        return self.model or ("scores from a file" if self.source == Source.RECORDED else "no judge")


class Boundary(_Part):
    name: Name
    total: Number


class Frozen(_Part):
    format: Literal["grader-frozen-1"]
    name: VersionName
    frozen_at: datetime
    rubric: Rubric
    boundaries: Annotated[list[Boundary], Field(max_length=100)]
    guidance: Prose
    judge: FrozenJudge
    # Empty when only the plain measures of the text were used.
    encoder: ModelName
    # Changes with how texts are measured, which the calibration depends on.
    reader: ModelName
    method: Method
    # The fit, as safetensors in base64.
    calibration: str

    @property
    def fit_bytes(self) -> bytes:
        return base64.b64decode(self.calibration, validate=True)


def parse_frozen(data: bytes) -> Frozen:
    if len(data) > MAX_BYTES:
        raise ExportError(f"A frozen grader is at most {MAX_BYTES // 1_000_000} MB.")
    try:
        frozen = Frozen.model_validate_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        problem = min(error.errors(), key=lambda problem: problem["loc"] != ("format",))
        place = ".".join(map(str, problem["loc"]))[:100] or "the file"
        raise ExportError(f"This is not a frozen grader ({place}: {problem['msg']}).") from None
    return checked(frozen)


def checked(frozen: Frozen) -> Frozen:
    """A grader from outside, once its calibration is known to work and to belong to its rubric."""
    from predictions import Fit

    try:
        fit = Fit.from_bytes(frozen.fit_bytes)
    except ValueError:
        raise ExportError("This frozen grader's calibration is damaged.") from None
    if fit.rubric.fingerprint != frozen.rubric.fingerprint:
        raise ExportError("This frozen grader's rubric was edited, so its calibration no longer fits it.")
    # Keys in a file from elsewhere would pass some of this site's items off as marked ones.
    frozen.calibration = base64.b64encode(fit.frozen().to_bytes()).decode()
    return frozen


def read_frozen(path: Path) -> Frozen:
    try:
        with path.open("rb") as file:
            return parse_frozen(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise ExportError(f"{path}: {error.strerror}.") from None
