"""Every change to a job's row. Each is a conditional update, so workers need no other agreement."""

import logging
import random
import time
import uuid
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Min, Q, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from studies.models import Job, Study

logger = logging.getLogger(__name__)
Status = Job.Status
WAKE_TASK = "limner.work"
MAX_ATTEMPTS = 3
GRACE_SECONDS = 2
_silent: dict[tuple[int, datetime | None], float] = {}  # when this process first found each last beat too old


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
    """Take the job that most deserves a worker.

    Awaited work goes before background work. Then comes the study with the fewest workers, by lot among equals, so
    that none starves. Within a study the shortest line goes first, so that a short run passes a big import.
    """
    jobs = due().filter(among or Q()).order_by()
    while lines := list(jobs.values_list("priority", "study", "parent").annotate(Count("id"), Min("id"))):
        running = dict(Job.objects.filter(status=Status.RUNNING).order_by().values_list("study").annotate(Count("id")))
        turn = {study: (running.get(study, 0), random.random()) for _, study, *_ in lines}
        *_, first = min((priority, turn[study], length, first) for priority, study, _, length, first in lines)
        claim = uuid.uuid4()
        claimed = {"status": Status.RUNNING, "claim": claim, "last_beat": timezone.now(), "attempts": F("attempts") + 1}
        if due().filter(pk=first).update(**claimed) and (job := Job.objects.filter(pk=first, claim=claim).first()):
            return job
    return None


@transaction.atomic
def finish(job: Job, *, result: Any = None, error: str = "") -> None:
    # The parent is locked before its part, as in `cancel`, or the two could wait for each other.
    list(Job.objects.select_for_update().filter(pk=job.parent_id or 0))
    outcome = {"status": Status.FAILED, "error": error} if error else {"status": Status.DONE, "progress": 1}
    if job.while_claimed().update(result=result, message="", finished=timezone.now(), **outcome):
        if job.parent_id:
            _settle(job.parent_id)
        elif not error:
            job.parts.all().delete()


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
    if not job.while_claimed().filter(attempts__lt=MAX_ATTEMPTS).update(status=Status.QUEUED):
        finish(job, error=f"Its worker stopped in mid-job {MAX_ATTEMPTS} times. The job may need more memory.")


def hand_back(job: Job) -> None:
    """The worker is stopping through no fault of the job, so the attempt does not count."""
    job.while_claimed().update(status=Status.QUEUED, attempts=F("attempts") - 1)


def requeue_lost() -> None:
    """A laptop that wakes, or a clock that is off, makes every beat look old. A live worker gets time to beat again."""
    global _silent
    silent_since = timezone.now() - timedelta(seconds=settings.LIMNER_LOST_JOB_SECONDS)
    jobs = {
        (job.pk, job.last_beat): job for job in Job.objects.filter(status=Status.RUNNING, last_beat__lt=silent_since)
    }
    now = time.monotonic()
    _silent = noticed = {beat: _silent.get(beat, now) for beat in jobs}
    for beat, job in jobs.items():
        if now - noticed[beat] >= GRACE_SECONDS:
            requeue(job)
