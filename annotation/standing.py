"""Where one person stands in some tasks. It takes the same few queries however many tasks there are."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Exists, F, OuterRef, Q, Subquery

from annotation.holds import live_holds
from annotation.models import UNFINISHED, Annotation, QueueEntry, Rater, Task

Status = Annotation.Status
OPEN = Q(status__in=[Status.RETURNED, Status.DRAFT])
SAME_WORK = {"task": OuterRef("task"), "drawing": OuterRef("drawing")}


class Standing:
    def __init__(self, tasks: Sequence[Task], user: User) -> None:
        self.tasks, self.user = tasks, user
        rater = Rater.objects.filter(study=tasks[0].study_id, user=user).values_list("pk", flat=True).first()
        self.own = Annotation.objects.filter(task__in=tasks, rater=rater or 0, is_adjudication__in=[False]).order_by()
        self._entry = QueueEntry.objects.filter(**SAME_WORK)

    def held(self, task: Task) -> list[int]:
        """For this person, oldest first."""
        return [row.drawing for row in self._holds[task.pk] if row.user == self.user.pk]

    def held_by_others(self, task: Task) -> set[int]:
        """Drawings whose every free place is held by someone else."""
        others = [row for row in self._holds[task.pk] if row.user != self.user.pk]
        holders = Counter(row.drawing for row in others)
        return {row.drawing for row in others if 0 < (row.places or 0) <= holders[row.drawing]}

    def resumable(self, task: Task) -> list[Any]:
        """Returned work, then drafts. A draft is dropped once others have taken over its drawing."""
        taken = self.held_by_others(task).difference(self.held(task))
        return [
            row
            for row in sorted(self._open[task.pk], key=lambda row: (row.status != Status.RETURNED, row.updated))
            if row.status == Status.RETURNED or row.first_submitted or (row.needed and row.drawing not in taken)
        ]

    def counts(self, task: Task, unfinished: int) -> dict[str, int]:
        """`unfinished` is the number of the task's drawings that still need someone."""
        done, passed = self._totals.get(task.pk, (0, 0))
        if task.closed:
            return {"done": done, "left": 0, "returned": 0, "held_by_others": 0}
        touched = {row.drawing for row in self._holds[task.pk] if row.touched}
        waiting, resumable = len(self.held_by_others(task) - touched), self.resumable(task)
        # Open work is taken off and put back from one reading, so a save that comes between queries never adds to it.
        new = unfinished - passed - waiting - sum(row.needed for row in self._open[task.pk])
        returned = sum(row.status == Status.RETURNED for row in resumable)
        return {"done": done, "left": max(new, 0) + len(resumable), "returned": returned, "held_by_others": waiting}

    @cached_property
    def _holds(self) -> dict[int, list[Any]]:
        holds = live_holds(*self.tasks).annotate(
            places=Subquery(self._entry.values(free=F("required") - F("submitted"))),
            touched=Exists(self.own.filter(**SAME_WORK)),
        )
        return _by_task(holds.order_by("id").values_list("task", "drawing", "user", "places", "touched", named=True))

    @cached_property
    def _open(self) -> dict[int, list[Any]]:
        rows = self.own.filter(OPEN, Exists(self._entry)).annotate(needed=Exists(self._entry.filter(UNFINISHED)))
        names = ("task", "drawing", "status", "first_submitted", "needed", "updated")
        return _by_task(rows.values_list(*names, named=True))

    @cached_property
    def _totals(self) -> dict[int, tuple[int, int]]:
        """Those submitted, and those submitted or skipped whose drawings still need someone else."""
        passed = Count("pk", filter=~OPEN & Q(Exists(self._entry.filter(UNFINISHED))))
        rows = self.own.values_list("task").annotate(done=Count("first_submitted"), passed=passed)
        return {task: (done, passed) for task, done, passed in rows}


def _by_task(rows: Any) -> dict[int, list[Any]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.task].append(row)
    return grouped
