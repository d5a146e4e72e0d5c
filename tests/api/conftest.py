import pytest

from tests.api.clients import Api


@pytest.fixture
def api(owner):
    return Api(owner)
