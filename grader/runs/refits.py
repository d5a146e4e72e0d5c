"""When a project is fitted again. One job for each project means that its refits never overlap."""

from datetime import datetime, timedelta

from django.db.models import F, Q
from django.utils import timezone

from grader.jobs.models import Job, Queue
from grader.jobs.queueing import enqueue
from grader.runs.models import Run, Standing
from grader.runs.results import current_fit

REFIT_JOB = "runs.refit"
# A quicker refit follows each mark at once. After a slower one, pages get the machine for a while.
QUICK_SECONDS = 1
REST_AFTER_A_SLOW_REFIT = 4
# A run's drafts are refreshed more seldom, since they take time from its calls.
FIRST_DRAFT_SECONDS = 3
DRAFT_SECONDS = 10
REST_BETWEEN_DRAFTS = 15
REST_AFTER_A_FAILURE = timedelta(minutes=1)


def request_refit(project_id: int, not_before: datetime | None = None) -> None:
    arguments, key = {"project_id": project_id}, str(project_id)
    enqueue(REFIT_JOB, arguments, key=key, project_id=project_id, queue=Queue.REFITS, not_before=not_before)


def refit_job(project_id: int) -> Job | None:
    return Job.objects.filter(name=REFIT_JOB, key=str(project_id)).first()


def refit_projects_behind() -> None:
    asked = Job.objects.filter(name=REFIT_JOB, state__in=[Job.State.WAITING, Job.State.RUNNING])
    behind = Standing.objects.filter(project__revision__gt=F("fit__revision"), project__being_deleted=False)
    for project_id, seconds in behind.exclude(project__jobs__in=asked).values_list("project", "fit__seconds"):
        request_refit(project_id, _rested(refit_job(project_id), seconds))


def refresh_drafts() -> None:
    now = timezone.now()
    has_news = Q(calls_made__gt=0) | Q(stage=Run.Stage.READ_REST, done__gt=0)
    running = Run.objects.filter(has_news, state=Run.State.RUNNING, is_trial=False)
    for run in running.exclude(stage__in=[Run.Stage.DOWNLOAD, Run.Stage.FIT]).select_related("project"):
        job, fit = refit_job(run.project_id), current_fit(run.project)
        if job and (not job.is_finished or (job.error and now < _rested(job, 0))):
            continue
        if fit and fit.created_at > run.served_at and run.stage != Run.Stage.READ_REST:
            continue
        last = max(run.created_at, job.finished_at) if job and job.finished_at else run.created_at
        rest: float = FIRST_DRAFT_SECONDS
        if fit and fit.counts.get("scored"):
            rest = max(DRAFT_SECONDS, REST_BETWEEN_DRAFTS * fit.seconds)
        if now >= last + timedelta(seconds=rest):
            run.project.touch()
            request_refit(run.project_id)


def _rested(job: Job | None, seconds: float) -> datetime:
    if job is None or job.finished_at is None:
        return timezone.now()
    if job.error:
        return job.finished_at + REST_AFTER_A_FAILURE
    return job.finished_at + timedelta(seconds=REST_AFTER_A_SLOW_REFIT * max(seconds - QUICK_SECONDS, 0))
