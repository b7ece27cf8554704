"""Keeping a task's queue in step with its drawings, and drawing the sample that several annotators see."""

from django.db import connection, transaction
from django.db.models import Case, Count, Exists, F, OuterRef, Q, Subquery, Value, When
from django.db.models.functions import Coalesce, Random

from annotation.models import Annotation, Hold, QueueEntry, Task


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
    ratings = Annotation.objects.submitted().filter(task=task, drawing=OuterRef("pk"), is_adjudication=False)
    submitted = ratings.order_by().values("drawing").annotate(number=Count("*")).values("number")
    new = task.drawings().exclude(Exists(task.queue.filter(drawing=OuterRef("pk")))).order_by()
    columns = {
        "task_id": Value(task.pk),
        "drawing_id": F("pk"),
        "lot": Random(),
        "required": Value(1),
        "submitted": Coalesce(Subquery(submitted), 0),
    }
    select, parameters = new.values_list(*columns.values()).query.sql_with_params()
    # The ORM has no INSERT … SELECT, and building 100,000 rows in Python would hold up saves for seconds.
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {QueueEntry._meta.db_table} ({', '.join(columns)}) {select}", parameters)


def _draw_overlap(task: Task) -> None:
    """Take the lowest lots, but first those of the earlier sample that a second annotator has begun."""
    entries = task.queue.all()
    size = overlap_size(task, entries.count())
    holds = Hold.objects.filter(task=task, drawing=OuterRef("drawing"))
    shared = holds.order_by().values("drawing").annotate(number=Count("*")).values("number")
    begun = Q(required__gt=1, submitted__gte=2 - Coalesce(Subquery(shared), 0))
    kept = min(entries.filter(begun).count(), size) if size else 0
    chosen = Q(pk__in=entries.filter(begun).order_by("lot").values("pk")[:kept])
    chosen |= Q(pk__in=entries.exclude(begun).order_by("lot").values("pk")[: size - kept])
    required = Case(When(chosen, then=task.overlap_raters), default=1) if size else Value(1)
    entries.exclude(required=required).update(required=required)
