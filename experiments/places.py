"""Who gets a place in an experiment, and how one is given up. No visitor's address plays a part."""

from contextlib import suppress
from datetime import timedelta

from django.core.cache import cache
from django.db import transaction
from django.utils import timezone

from experiments.models import Experiment, Participant
from studies.deletion import purge_free_space
from studies.jobs.queue import enqueue
from studies.models import Job, Study

MOST_PARTICIPANTS = 10_000
TIME_TO_BEGIN = timedelta(minutes=30)
MOST_STARTS, STARTS_SECONDS = 300, 600  # room for a lecture hall
PURGE_SECONDS = 300
_PURGE = "experiments.places.purge"


def is_full(experiment: Experiment) -> bool:
    keeping = experiment.participants.filter(preview=False).exclude(place_until__lt=timezone.now())
    return keeping.count() >= _cap(experiment)


def is_busy(experiment: Experiment) -> bool:
    return cache.get(_starts(experiment), 0) >= MOST_STARTS


def make_room(experiment: Experiment) -> bool:
    """For one more, if need be in place of someone who agreed and never answered. The caller locks the experiment."""
    if is_full(experiment) or is_busy(experiment):
        return False
    participants = experiment.participants.filter(preview=False)
    if (surplus := participants.count() + 1 - _cap(experiment)) > 0:
        lapsed = list(participants.select_for_update().filter(place_until__lt=timezone.now())[:surplus])
        if len(lapsed) < surplus:
            return False
        participants.filter(pk__in=[each.pk for each in lapsed]).delete()
    cache.add(_starts(experiment), 0, STARTS_SECONDS)
    with suppress(ValueError):  # the count has just expired
        cache.incr(_starts(experiment))
    return True


def _cap(experiment: Experiment) -> int:
    return experiment.cap or MOST_PARTICIPANTS


def _starts(experiment: Experiment) -> str:
    return f"starts-{experiment.token}"


@transaction.atomic
def withdraw(participant: Participant) -> None:
    study = participant.experiment.study
    participant.delete()
    purge_soon(study)


def purge_soon(study: Study) -> None:
    """Later and once for many, since purging holds up saves and anyone with the link can withdraw."""
    if not study.jobs.filter(task=_PURGE, status=Job.Status.QUEUED).exists():
        enqueue(study, "Wiping deleted answers", _PURGE, priority=Job.Priority.BACKGROUND, delay=PURGE_SECONDS)


def purge(job: Job) -> None:
    purge_free_space()
