"""Every change to a job's row. Each is a conditional update, so workers need no other agreement."""

import logging
import uuid
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from studies.models import Job, Study

logger = logging.getLogger(__name__)
Status = Job.Status
WAKE_TASK = "limner.work"
MAX_ATTEMPTS = 3


def enqueue(
    study: Study, label: str, task: str, *, priority: int = Job.Priority.AWAITED, delay: float = 0, **arguments: Any
) -> Job:
    """Have a worker call `task(job, **arguments)`. What that returns is the job's result. It may be run twice."""
    not_before = timezone.now() + timedelta(seconds=delay)
    job = study.jobs.create(label=label, task=task, arguments=arguments, priority=priority, not_before=not_before)
    transaction.on_commit(wake_a_worker)
    return job


@transaction.atomic
def split(job: Job, message: str, task: str, parts: Iterable[dict[str, Any]]) -> None:
    """Hand work to any number of workers. The caller returns, and its task is called again when all parts are done."""
    if job.while_claimed().update(status=Status.WAITING, message=message, progress=0, attempts=0):
        job.parts.all().delete()
        Job.objects.bulk_create(
            Job(study_id=job.study_id, parent=job, label=message, task=task, arguments=part, priority=job.priority)
            for part in parts
        )
        _settle(job.pk)


def due() -> QuerySet[Job]:
    return Job.objects.filter(status=Status.QUEUED, not_before__lte=timezone.now())


def wake_a_worker() -> None:
    if due().exists():
        try:
            current_app.send_task(WAKE_TASK)
        except OperationalError:
            logger.warning("The broker cannot be reached. Workers will find the job when it is back.")


def claim_next(among: Q | None = None) -> Job | None:
    """The job that most deserves a worker: awaited before background, the least served study first, then in order."""
    while heads := list(_queue_heads(due().filter(among or Q()))):
        running = Job.objects.filter(status=Status.RUNNING).order_by().values_list("study").annotate(Count("id"))
        served = dict(running)
        priority, study = min(heads, key=lambda head: (head[0], served.get(head[1], 0)))
        # Whole jobs go before parts, so that a short run passes the thousand parts of a long one.
        candidates = due().filter(among or Q(), priority=priority, study=study)
        job = candidates.order_by(F("parent").asc(nulls_first=True), "id").first()
        claimed = {"status": Status.RUNNING, "claim": uuid.uuid4(), "last_beat": timezone.now()}
        if job and due().filter(pk=job.pk).update(attempts=F("attempts") + 1, **claimed):
            job.refresh_from_db()
            return job
    return None


def _queue_heads(jobs: QuerySet[Job]) -> Iterable[tuple[int, int]]:
    return jobs.order_by("priority", "study").values_list("priority", "study").distinct()


@transaction.atomic
def finish(job: Job, *, result: Any = None, error: str = "") -> None:
    outcome = {"status": Status.FAILED, "error": error} if error else {"status": Status.DONE, "progress": 1}
    if job.while_claimed().update(result=result, message="", finished=timezone.now(), **outcome) and job.parent_id:
        _settle(job.parent_id)


def _settle(parent_id: int) -> None:
    """Bring a waiting job up to date with its parts. The lock makes parts that end together take turns."""
    parent = Job.objects.select_for_update().filter(pk=parent_id, status=Status.WAITING).first()
    if parent is None:
        return
    if failed := parent.parts.filter(status=Status.FAILED).first():
        _stop(parent, Status.FAILED, failed.error)
        return
    counts = parent.parts.aggregate(all=Count("id"), done=Count("id", filter=Q(status=Status.DONE)))
    parent.progress = counts["done"] / max(counts["all"], 1)
    if counts["done"] == counts["all"]:
        parent.status = Status.QUEUED
    parent.save(update_fields=["progress", "status"])


@transaction.atomic
def cancel(job: Job) -> None:
    _stop(job, Status.CANCELLED)


def _stop(job: Job, status: str, error: str = "") -> None:
    ended = {"finished": timezone.now(), "message": ""}
    if Job.objects.filter(pk=job.pk, status__in=Job.UNFINISHED).update(status=status, error=error, **ended):
        job.parts.filter(status__in=Job.UNFINISHED).update(status=Status.CANCELLED, **ended)


def retry(job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, status__in=(Status.FAILED, Status.CANCELLED))
    stopped.update(status=Status.QUEUED, attempts=0, progress=0, error="", finished=None)
    transaction.on_commit(wake_a_worker)


def requeue(job: Job) -> None:
    """Give an interrupted job another attempt, up to a cap, since it may be what brings its workers down."""
    if job.attempts >= MAX_ATTEMPTS:
        finish(
            job, error=f"The worker stopped in the middle of this job {MAX_ATTEMPTS} times. It may need more memory."
        )
    else:
        job.while_claimed().update(status=Status.QUEUED)


def requeue_lost() -> None:
    silent_since = timezone.now() - timedelta(seconds=settings.LIMNER_LOST_JOB_SECONDS)
    for job in Job.objects.filter(status=Status.RUNNING, last_beat__lt=silent_since):
        requeue(job)
