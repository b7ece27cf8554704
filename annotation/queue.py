"""Handing out work, so that no drawing gets more annotators than it needs and none is missed."""

import random
from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotation import holds
from annotation.entries import bring_up_to_date
from annotation.models import UNFINISHED, Task
from annotation.standing import Standing


def take(task: Task, user: User, count: int, exclude: Collection[int]) -> tuple[list[int], Standing]:
    """Up to `count` drawings, now held for this person."""
    with transaction.atomic():
        task.lock()
        bring_up_to_date(task)
        standing = Standing([task], user)
        chosen = [] if task.closed else _choose(task, standing, count, exclude)
        # Those that the editor still has in hand stay held, unless someone has taken them meanwhile.
        in_hand = task.holds.filter(user=user, drawing__in=set(exclude) - standing.held_by_others(task))
        ids = [*chosen, *in_hand.values_list("drawing", flat=True)]
        counted = set(standing.own.submitted().filter(drawing__in=ids).values_list("drawing", flat=True))
        holds.hold(task, [drawing for drawing in ids if drawing not in counted], user)
    return chosen, standing


def _choose(task: Task, standing: Standing, count: int, exclude: Collection[int]) -> list[int]:
    chosen = [row.drawing for row in standing.resumable(task) if row.drawing not in exclude][:count]
    own = standing.own.filter(drawing=OuterRef("drawing"))
    free = task.queue.filter(UNFINISHED, ~Exists(own)).exclude(drawing__in=[*exclude, *standing.held_by_others(task)])
    # A reloaded page gets the drawings that it had. After that, each search starts at a random place, so that
    # the order gives away neither where a drawing came from nor whether someone else sees it too.
    if held := standing.held(task):
        still_free = set(free.filter(drawing__in=held).values_list("drawing", flat=True))
        chosen += [drawing for drawing in held if drawing in still_free][: count - len(chosen)]
    start = random.random()
    for part in (Q(lot__gte=start), Q(lot__lt=start)):
        if len(chosen) < count:
            entries = free.filter(part).exclude(drawing__in=chosen).order_by("lot")
            chosen += entries.values_list("drawing", flat=True)[: count - len(chosen)]
    return chosen
