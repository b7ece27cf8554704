"""What a Celery worker does: claim a job's row, run it in a child process, and beat while it works."""

import itertools
import logging
import os
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from celery import shared_task
from django.conf import settings
from django.db import close_old_connections, connection
from django.db.models import Q
from django.utils import timezone
from django.utils.module_loading import import_string

from limner.errors import InputError
from studies.jobs import queue
from studies.jobs.children import ChildError, Children, CrashedError, TooSlowError
from studies.models import Job, Worker

logger = logging.getLogger(__name__)
SWEEP_SECONDS = 0.5
SWEEPS_PER_SIGN_OF_LIFE = 20

# Loaded ahead, because importing them takes longer than most runs.
children = Children(settings.LIMNER_JOBS, preload=["limner.clustering.kmeans", "limner.pixels.sheet"])
_in_hand: set[Job] = set()


class _ClaimLostError(Exception):
    """The job was cancelled, deleted or given to another worker."""


@shared_task(name=queue.WAKE_TASK)
def work() -> None:
    """A message names no job. The table says which is next, so a message that is lost or repeated does no harm."""
    while job := queue.claim_next():
        if children.idle > 1:
            queue.wake_a_worker()
        run(job)


def run(job: Job) -> None:
    def beat() -> None:
        if not job.while_claimed().update(last_beat=timezone.now()):
            raise _ClaimLostError

    _in_hand.add(job)
    try:
        result = children.call(perform, job, seconds=settings.LIMNER_JOB_SECONDS, watch=beat)
    except _ClaimLostError:
        pass
    except CrashedError:
        queue.requeue(job)
    except TooSlowError as error:
        queue.finish(job, error=f"{error} Whoever runs the server can raise LIMNER_JOB_SECONDS.")
    except InputError as error:
        queue.finish(job, error=str(error))
    except OSError as error:
        queue.finish(job, error=f"The server could not read or write a file: {error.strerror}.")
    except ChildError as error:
        queue.finish(job, error=f"Limner met a fault of its own ({error}). The server's log has the details.")
    else:
        queue.finish(job, result=result)
    finally:
        _in_hand.discard(job)


def hand_back_all() -> None:
    for job in list(_in_hand):
        queue.hand_back(job)
    Worker.objects.filter(name=_name()).delete()


def perform(job: Job) -> Any:
    return import_string(job.task)(job, **job.arguments)


def sweep_forever() -> None:
    """Requeue lost jobs, and notice those that no message announced: delayed ones, or ones made by a command."""
    for sweep in itertools.count():
        try:
            close_old_connections()
            if sweep % SWEEPS_PER_SIGN_OF_LIFE == 0:
                Worker.objects.update_or_create(name=_name())
                Worker.objects.exclude(pk__in=Worker.objects.alive()).delete()
            queue.requeue_lost()
            if children.idle:
                queue.wake_a_worker()
        except Exception:
            logger.exception("The sweep failed, and will be tried again")
        time.sleep(SWEEP_SECONDS)


def _name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def see_through(job: Job, on_progress: Callable[[Job], None]) -> Job:
    """Work on a job and its parts until it ends. For commands, which cannot count on a worker being up."""

    def help_out() -> None:
        try:
            while Job.objects.filter(pk=job.pk, status__in=Job.UNFINISHED).exists():
                if claimed := queue.claim_next(Q(pk=job.pk) | Q(parent=job)):
                    run(claimed)
                else:
                    queue.requeue_lost()
                    time.sleep(0.05)
        finally:
            connection.close()

    with ThreadPoolExecutor(settings.LIMNER_JOBS) as pool:
        helping = [pool.submit(help_out) for _ in range(settings.LIMNER_JOBS)]
        try:
            while wait(helping, timeout=0.2).not_done:
                on_progress(Job.objects.get(pk=job.pk))
        except KeyboardInterrupt:
            queue.cancel(job)
            raise
    for future in helping:
        future.result()
    job.refresh_from_db()
    return job
