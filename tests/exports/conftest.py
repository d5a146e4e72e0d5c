import pytest

from tests.support.runs import add_essays, connect, run_to_the_end


@pytest.fixture
def graded(transactional_db, project, server):
    """Sixteen essays that a loopback judge has scored, the first eight of them marked."""
    add_essays(project, 16, marked=8)
    connect(project, server)
    run_to_the_end(project, evolve=False)
    return project
