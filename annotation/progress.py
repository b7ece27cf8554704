"""How far the work has come, by task and by person."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from django.contrib.auth.models import User
from django.db.models import Count, IntegerField, Sum
from django.db.models.functions import Least

from annotation.entries import bring_up_to_date
from annotation.models import UNFINISHED, QueueEntry, Task
from annotation.standing import Standing
from studies.access import Access


@dataclass(frozen=True)
class TaskProgress:
    task: Task
    drawings: int
    done: int
    """Drawings that have all the annotations that they need."""
    required: int
    submitted: int
    """Of the required annotations; extra ones are left out."""
    own_done: int
    own_left: int
    own_returned: int
    """Of those left: sent back by a lead."""

    @property
    def share(self) -> float:
        return self.submitted / self.required if self.required else 0.0


def task_progress(access: Access) -> list[TaskProgress]:
    """For each open task that this member can see."""
    return progress_of(access, list(Task.objects.visible_to(access).filter(closed=False)))


def progress_of(access: Access, tasks: Sequence[Task]) -> list[TaskProgress]:
    if not tasks:
        return []
    for task in tasks:
        bring_up_to_date(task)
    rows = (
        QueueEntry.objects.filter(task__in=tasks)
        .values_list("task")
        .annotate(
            drawings=Count("*"),
            done=Count("pk", filter=~UNFINISHED),
            needed=Sum("required"),
            have=Sum(Least("submitted", "required", output_field=IntegerField())),
        )
    )
    totals, standing = {row[0]: row[1:] for row in rows}, Standing(tasks, cast(User, access.user))
    progress = []
    for task in tasks:
        drawings, done, required, submitted = totals.get(task.pk, (0, 0, 0, 0))
        # From the same reading as the totals, or an import under way would leave more to do than there is.
        own = standing.counts(task, unfinished=drawings - done)
        progress.append(
            TaskProgress(task, drawings, done, required, submitted, own["done"], own["left"], own["returned"])
        )
    return progress
