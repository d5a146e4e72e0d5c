from grader.jobs.leases import Lease
from grader.jobs.registry import handler
from grader.reports.storing import JOB, fresh_report


@handler(JOB)
def build_report(lease: Lease, name: str, stamp: str) -> None:
    if lease.job.project:
        fresh_report(lease.job.project, name)
