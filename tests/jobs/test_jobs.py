import errno
import threading
from datetime import timedelta

import pytest
from django.db.models import Q
from django.utils import timezone

from grader.disk import FULL_DISK
from grader.jobs import leases
from grader.jobs.models import Heartbeat, Job
from grader.jobs.queueing import enqueue, worker_alive
from grader.jobs.registry import JobError, Later, handler
from grader.runs.embedded import workers
from tests.support.work import drain, wait_until

pytestmark = pytest.mark.django_db


def job_doing(work, **options):
    handler("tests.work")(work)
    return enqueue("tests.work", **options)


def ended(job, **options):
    drain(**options)
    job.refresh_from_db()
    return job


def raising(error):
    def work(lease):
        raise error

    return work


def test_a_job_gets_its_arguments_and_keeps_its_progress_and_result():
    def double(lease, number):
        lease.report(3, 3, "Doubling")
        return number * 2

    job = ended(job_doing(double, arguments={"number": 4}))

    assert (job.state, job.result, job.done, job.note) == (Job.State.DONE, 8, 3, "Doubling")


def test_asking_again_adds_no_job_but_one_asked_for_while_it_runs_runs_once_more():
    performed = []

    def work(lease):
        performed.append(1)
        for _ in range(3 * (len(performed) == 1)):
            enqueue("tests.work", key="same")

    job_doing(work, key="same")
    job_doing(work, key="same")
    drain()

    assert (len(performed), Job.objects.count()) == (2, 1)


def test_a_job_may_put_itself_off_any_number_of_times():
    turns = iter(range(20))

    def work(lease):
        if next(turns, None) is not None:
            raise Later(60)

    assert ended(job_doing(work)).state == Job.State.DONE


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (JobError("The file is empty."), "The file is empty."),
        (OSError(errno.ENOSPC, "No space"), FULL_DISK),
        (ValueError("a student's words"), leases.CRASHED),
    ],
)
def test_a_failure_is_told_in_words_meant_for_people(error, message):
    job = ended(job_doing(raising(error)), crashes=True)

    assert (job.state, job.error) == (Job.State.FAILED, message)


def test_a_job_that_keeps_killing_its_worker_is_given_up():
    job = job_doing(lambda lease: None)
    for _ in range(leases.MAX_ATTEMPTS):
        assert leases.claim(leases.due_jobs(), "doomed")
        leases.free(Q(seat="doomed"))

    assert "stopped its worker" in ended(job).error


def test_a_worker_that_lost_its_lease_cannot_end_the_job():
    job = job_doing(lambda lease: "late")
    slow = leases.Lease(leases.claim(leases.due_jobs(), "slow"), threading.Event())
    leases.free(Q(seat="slow"))
    leases.claim(leases.due_jobs(), "other")

    slow.renew()
    leases.perform(slow)

    job.refresh_from_db()
    assert slow.lost
    assert (job.state, job.seat, job.result) == (Job.State.RUNNING, "other", None)


def test_a_worker_is_alive_only_while_its_heartbeat_is_recent():
    Heartbeat.objects.create(seat="host 1", seen_at=timezone.now() - timedelta(minutes=1))
    assert not worker_alive()

    Heartbeat.objects.update(seen_at=timezone.now())
    assert worker_alive()


@pytest.mark.django_db(transaction=True)
def test_a_real_worker_takes_over_an_expired_lease_and_hands_its_job_back_when_it_stops():
    def work(lease):
        while True:
            lease.report(1, 2)
            lease.stopping.wait(0.01)

    job = job_doing(work)
    leases.claim(leases.due_jobs(), "dead")
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))

    with workers():
        wait_until(Job.objects.filter(done=1, state=Job.State.RUNNING).exists)

    job.refresh_from_db()
    assert (job.state, job.attempts) == (Job.State.WAITING, 0)
    assert not worker_alive()
