import pytest

from predictions.reading import Encoder
from predictions.rubric import Rubric
from tests.support.tiny_models import SAMPLE_CLASS, sample_rows, save_encoder


@pytest.fixture(scope="session")
def class_rubric():
    return Rubric.from_toml((SAMPLE_CLASS / "rubric.toml").read_text("utf-8"))


@pytest.fixture(scope="session")
def essays():
    return {row["id"]: row["text"] for row in sample_rows()}


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return Encoder(save_encoder(tmp_path_factory.mktemp("encoder")))
