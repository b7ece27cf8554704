"""Who has done what in a task, and the work that asks for a lead's eye."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from annotation.models import Annotation, Task

Status = Annotation.Status
KINDS = {
    "submitted": Q(first_submitted__isnull=False),
    "draft": Q(status=Status.DRAFT),
    "returned": Q(status=Status.RETURNED),
    "skipped": Q(status=Status.SKIPPED),
    "flagged": Q(flagged=True),
    "commented": Q(commented=True),
}


@dataclass(frozen=True)
class Effort:
    rater: int | None
    name: str
    counts: dict[str, int]
    """By each of `KINDS`."""
    median_seconds: float | None
    """For a submitted drawing. Imported work has no time, and is left out."""
    total_seconds: float


def work(task: Task, kind: str | None = None, rater: int | None = None) -> QuerySet[Annotation]:
    annotations = task.annotations.filter(KINDS[kind] if kind else Q(), is_adjudication=False)
    return annotations.filter(rater=rater) if rater else annotations


def efforts(task: Task) -> tuple[Effort, list[Effort]]:
    """Everyone's together, and each person's."""
    counts = {kind: Count("pk", filter=condition) for kind, condition in KINDS.items()}
    columns = {f"{kind}_count": count for kind, count in counts.items()}
    rows = list(work(task).order_by("rater").values("rater").annotate(**columns, total=Sum("seconds")))
    times: dict[int | None, list[float]] = defaultdict(list)
    for rater, seconds in work(task, "submitted").filter(seconds__gt=0).order_by().values_list("rater", "seconds"):
        times[rater].append(seconds)
        times[None].append(seconds)

    def effort(rater: int | None, name: str, parts: list[Any]) -> Effort:
        totals = {kind: sum(part[f"{kind}_count"] for part in parts) for kind in KINDS}
        typical = median(times[rater]) if times[rater] else None
        return Effort(rater, name, totals, typical, sum(part["total"] for part in parts))

    names = dict(task.study.raters.values_list("pk", "name"))
    return effort(None, "Everyone", rows), [effort(row["rater"], names[row["rater"]], [row]) for row in rows]


def clear_flag(task: Task, annotation_id: int) -> bool:
    """The revision stays as it is, so that an open editor meets no conflict."""
    return bool(task.annotations.filter(pk=annotation_id).update(flagged=False))
