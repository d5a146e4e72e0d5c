import multiprocessing
import os
import signal
import threading

import pytest

from grader.jobs.apart import MANY_ITEMS, apart, serving_pages
from grader.jobs.registry import Interrupted, JobError


@pytest.fixture(autouse=True)
def serving():
    serving_pages.set()
    yield
    serving_pages.clear()


def say_where(on_progress, then=""):
    on_progress(os.getpid())
    if then == "refuse":
        raise JobError("Not today.")
    if then == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if then == "hang":
        threading.Event().wait()


def where(items=MANY_ITEMS, **options):
    pids = []
    apart(say_where, items=items, check=lambda: None, on_progress=pids.append, **options)
    return pids


def test_only_much_work_beside_a_server_leaves_the_process():
    [pid] = where()
    assert pid != os.getpid()
    assert where(MANY_ITEMS - 1) == [os.getpid()]
    serving_pages.clear()
    assert where() == [os.getpid()]


def test_a_refusal_comes_back_and_a_killed_child_is_no_success():
    with pytest.raises(JobError, match="Not today"):
        where(then="refuse")
    with pytest.raises(EOFError):
        where(then="die")


def test_the_child_ends_when_its_job_is_given_up():
    pids = []

    def check():
        if pids:
            raise Interrupted

    with pytest.raises(Interrupted):
        apart(say_where, items=MANY_ITEMS, check=check, on_progress=pids.append, then="hang")
    assert pids[0] not in [child.pid for child in multiprocessing.active_children()]


def say_niceness(on_progress):
    on_progress(os.nice(0))


def test_the_child_gives_way_to_the_server():
    said = []
    apart(say_niceness, items=MANY_ITEMS, check=lambda: None, on_progress=said.append)
    assert said == [min(os.nice(0) + 10, 19)]
