"""Keeping a task's queue in step with its drawings, and drawing the sample that several annotators see."""

from collections import Counter
from itertools import batched

from django.db import connection, transaction
from django.db.models import Case, Count, Exists, F, Model, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce, Random

from annotation.models import Annotation, QueueEntry, Task

BATCH = 900


def mark_stale(study_id: int) -> None:
    """An import sends a signal for every file, so the queue catches up only when it is next read."""
    Task.objects.filter(study=study_id).update(queue_is_stale=True)


def bring_up_to_date(task: Task) -> None:
    if not task.queue_is_stale:
        return
    with transaction.atomic():
        task.lock()
        if task.queue_is_stale:
            task.queue.exclude(Exists(task.drawings().filter(pk=OuterRef("drawing")))).delete()
            _add_new_drawings(task)
            _draw_overlap(task)
            task.queue_is_stale = False
            task.save(update_fields=["queue_is_stale"])


def overlap_size(task: Task, drawings: int) -> int:
    """To the nearest drawing, and never none when some were asked for."""
    return min(max((drawings * task.overlap_percent + 50) // 100, bool(task.overlap_percent)), drawings)


def _add_new_drawings(task: Task) -> None:
    counting = Annotation.objects.submitted().filter(task=task, drawing=OuterRef("pk"))
    ratings = counting.filter(is_adjudication=False)
    submitted = ratings.order_by().values("drawing").annotate(number=Count("*")).values("number")
    new = task.drawings().exclude(Exists(task.queue.filter(drawing=OuterRef("pk")))).order_by()
    insert_from(
        new,
        QueueEntry,
        task_id=Value(task.pk),
        drawing_id=F("pk"),
        lot=Random(),
        required=Case(When(Exists(counting.filter(is_adjudication=True)) & ~Exists(ratings), then=0), default=1),
        submitted=Coalesce(Subquery(submitted), 0),
    )


def insert_from(rows: QuerySet, model: type[Model], **columns: Combinable) -> None:
    """INSERT … SELECT, which the ORM lacks. Building 100,000 rows in Python would hold up saves for seconds."""
    select, parameters = rows.values_list(*columns.values()).query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) {select}", parameters)


def _draw_overlap(task: Task) -> None:
    """Take the lowest lots, but first those of the earlier sample that a second annotator has begun."""
    size, sample = overlap_size(task, task.queue.count()), task.queue.filter(required__gt=1)
    holders = Counter(task.holds.values_list("drawing", flat=True))
    earlier = list(sample.order_by("lot").values_list("drawing", "submitted"))
    begun = [drawing for drawing, submitted in earlier if submitted + holders[drawing] >= 2]
    lowest = task.queue.order_by("lot").values_list("drawing", flat=True)[:size]
    chosen = set(list(dict.fromkeys([*begun, *lowest]))[:size])
    before = {drawing for drawing, _ in earlier}
    sample.exclude(required=task.overlap_raters).update(required=task.overlap_raters)
    for drawings, required in ((sorted(before - chosen), 1), (sorted(chosen - before), task.overlap_raters)):
        for batch in batched(drawings, BATCH):
            task.queue.filter(drawing__in=batch).update(required=required)
