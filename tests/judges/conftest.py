import pytest

from grader.judges.models import Connection
from tests.support.model_server import MODEL


@pytest.fixture
def connection(db, server):
    return Connection.objects.create(name="Loopback", base_url=server.url, model=MODEL)
