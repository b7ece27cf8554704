"""How far the work has come, by task and by person."""

from dataclasses import dataclass

from django.db.models import Count, IntegerField, Sum
from django.db.models.functions import Least

from annotation.entries import bring_up_to_date
from annotation.models import UNFINISHED, Task
from annotation.queue import Queue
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

    @property
    def share(self) -> float:
        return self.submitted / self.required if self.required else 0.0


def task_progress(access: Access) -> list[TaskProgress]:
    """For each open task that this member can see."""
    return [progress_of(access, task) for task in Task.objects.visible_to(access).filter(closed=False)]


def progress_of(access: Access, task: Task) -> TaskProgress:
    bring_up_to_date(task)
    totals = task.queue.aggregate(
        drawings=Count("*"),
        done=Count("pk", filter=~UNFINISHED),
        needed=Sum("required", default=0),
        have=Sum(Least("submitted", "required", output_field=IntegerField()), default=0),
    )
    own = Queue(task, access.user).progress() if access.user else {"done": 0, "left": 0}
    return TaskProgress(
        task, totals["drawings"], totals["done"], totals["needed"], totals["have"], own["done"], own["left"]
    )
