import pytest

from tests.support.runs import connect


@pytest.fixture
def model(project, server):
    """The project's connection to the loopback server."""
    return connect(project, server)
