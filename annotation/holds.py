"""Keeping a drawing for the person who is working on it."""

from collections.abc import Iterable
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.models import Annotation, Hold, Task
from studies.access import Access

UNTOUCHED = timedelta(hours=1)
STARTED = timedelta(hours=24)


def hold(task: Task, drawing_ids: Iterable[int], user: User) -> None:
    """Hold drawings that are being handed out. A longer hold stays as it is."""
    until, ids = timezone.now() + UNTOUCHED, list(drawing_ids)
    Hold.objects.bulk_create(
        [Hold(task=task, drawing_id=pk, user=user, until=until) for pk in ids], ignore_conflicts=True
    )
    task.holds.filter(drawing__in=ids, user=user, until__lt=until).update(until=until)


def hold_started(task_id: int, drawing_id: int, user_id: int) -> None:
    Hold.objects.bulk_create(
        [Hold(task_id=task_id, drawing_id=drawing_id, user_id=user_id, until=timezone.now() + STARTED)],
        update_conflicts=True,
        unique_fields=["task", "drawing", "user"],
        update_fields=["until"],
    )


def live_holds(*tasks: Task) -> QuerySet[Hold]:
    """Those that have not lapsed, and whose holders may still work on the task."""
    holders = Q(pk__in=[])
    for task in tasks:
        holders |= Q(task=task, user__in=task.workers())
    return Hold.objects.filter(holders, until__gt=timezone.now())


def release(access: Access, task: Task, drawing_ids: Iterable[int]) -> None:
    """Give back those of these drawings on which the caller has saved nothing."""
    ids = list(drawing_ids)
    started = Annotation.objects.filter(task=task, drawing__in=ids, rater__user=access.user, is_adjudication=False)
    own = task.holds.filter(user=access.user, drawing__in=ids)
    own.exclude(drawing__in=started.values("drawing")).update(until=timezone.now())


def release_all(task: Task) -> None:
    """For a lead who will not wait for those who have walked away. Their drafts are kept."""
    live_holds(task).update(until=timezone.now())
