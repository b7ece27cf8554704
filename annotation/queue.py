"""Handing out work, so that no drawing gets more annotators than it needs and none is missed."""

import random
from collections import Counter
from collections.abc import Collection
from functools import cached_property

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotation import holds
from annotation.entries import bring_up_to_date
from annotation.models import UNFINISHED, Annotation, Rater, Task

Status = Annotation.Status


class Queue:
    """One task's work as one person finds it, at one moment."""

    def __init__(self, task: Task, user: User) -> None:
        bring_up_to_date(task)
        self.task, self.user = task, user
        rater = Rater.objects.filter(study=task.study_id, user=user).values_list("pk", flat=True).first()
        self.own = task.annotations.filter(rater=rater or 0, is_adjudication__in=[False]).order_by()
        self.entries = task.queue.none() if task.closed else task.queue.all()
        self.unfinished = self.entries.filter(UNFINISHED)
        self.untouched = self.unfinished.exclude(Exists(self.own.filter(drawing=OuterRef("drawing"))))

    @cached_property
    def held_by_others(self) -> set[int]:
        """Drawings whose every free place is held by someone else."""
        live = holds.live_holds(self.task)
        holders = list(live.values_list("drawing", "user"))
        others = Counter(drawing for drawing, user in holders if user != self.user.pk)
        places = self.task.queue.filter(drawing__in=live.values("drawing"))
        return {
            drawing
            for drawing, required, submitted in places.values_list("drawing", "required", "submitted")
            if 0 < required - submitted <= others[drawing]
        }

    @cached_property
    def resumable(self) -> list[int]:
        """Returned work, then drafts. A draft is dropped once others have taken over its drawing."""
        entry = self.entries.filter(drawing=OuterRef("drawing"))
        rows = (
            self.own.filter(Exists(entry), status__in=[Status.RETURNED, Status.DRAFT])
            .annotate(needed=Exists(entry.filter(UNFINISHED)))
            .values_list("drawing", "status", "first_submitted", "needed", "updated", named=True)
        )
        mine = set(holds.live_holds(self.task).filter(user=self.user).values_list("drawing", flat=True)) if rows else ()
        return [
            row.drawing
            for row in sorted(rows, key=lambda row: (row.status != Status.RETURNED, row.updated))
            if row.status == Status.RETURNED
            or row.first_submitted
            or (row.needed and (row.drawing in mine or row.drawing not in self.held_by_others))
        ]

    def progress(self) -> dict[str, int]:
        touched = self.own.filter(Exists(self.unfinished.filter(drawing=OuterRef("drawing"))))
        waiting = self.untouched.filter(drawing__in=self.held_by_others).count() if self.held_by_others else 0
        return {
            "done": self.own.submitted().count(),
            "left": self.unfinished.count() - touched.count() - waiting + len(self.resumable),
            "held_by_others": waiting,
        }

    def choose(self, count: int, exclude: Collection[int]) -> list[int]:
        chosen = [drawing for drawing in self.resumable if drawing not in exclude][:count]
        # A reloaded page gets the drawings that it had. After that, each search starts at a random place, so that
        # the order gives away neither where a drawing came from nor whether someone else sees it too.
        start = random.random()
        mine = holds.live_holds(self.task).filter(user=self.user).order_by("id").values_list("drawing", flat=True)
        held = list(mine.exclude(drawing__in=[*exclude, *self.held_by_others]))
        if held:
            free = set(self.untouched.filter(drawing__in=held).values_list("drawing", flat=True))
            chosen += [drawing for drawing in held if drawing in free][: count - len(chosen)]
        for part in (Q(lot__gte=start), Q(lot__lt=start)):
            if len(chosen) < count:
                entries = self.untouched.filter(part).exclude(drawing__in=[*exclude, *chosen, *self.held_by_others])
                chosen += entries.order_by("lot").values_list("drawing", flat=True)[: count - len(chosen)]
        return chosen


def take(task: Task, user: User, count: int, exclude: Collection[int]) -> tuple[list[int], dict[str, int]]:
    """Up to `count` drawings, now held for this person, and their progress."""
    with transaction.atomic():
        task.lock()
        queue = Queue(task, user)
        chosen = queue.choose(count, exclude)
        # Those that the editor still has in hand stay held, unless someone has taken them meanwhile.
        in_hand = task.holds.filter(user=user, drawing__in=set(exclude) - queue.held_by_others)
        ids = [*chosen, *in_hand.values_list("drawing", flat=True)]
        counted = set(queue.own.submitted().filter(drawing__in=ids).values_list("drawing", flat=True))
        holds.hold(task, [drawing for drawing in ids if drawing not in counted], user)
    return chosen, queue.progress()
