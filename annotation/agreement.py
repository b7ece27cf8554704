"""A task's agreement: computed by a worker, stored, and read by pages and API."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from itertools import groupby
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, Max, QuerySet, Sum
from django.utils import timezone

from annotation.entries import BATCH, bring_up_to_date
from annotation.models import Agreement, Annotation, AnnotationQuerySet, QueueEntry, Task
from annotation.ratings import as_rating, rated_items
from drawings.models import DrawingQuerySet, Variable
from drawings.variables import read_variables, variables_for
from limner.agreement.comparison import Comparison, Rating
from limner.edits import Edits
from limner.errors import InputError
from studies.access import Access
from studies.jobs.queue import enqueue
from studies.models import Job

JOB = "annotation.agreement.compute"
FIGURE_COLUMNS = ("of", "measure", "value", "low", "high", "n", "reason")
COLUMNS = ("task", "rater_1", "rater_2", "item", "name", *FIGURE_COLUMNS, "nested_in", "computed", "up_to_date")


def shared_entries(task: Task) -> QuerySet[QueueEntry]:
    """The drawings that several raters have submitted."""
    bring_up_to_date(task)
    return task.queue.filter(submitted__gte=2)


def overall(task: Task) -> Agreement | None:
    return task.agreements.filter(first=None).first()


def is_up_to_date(task: Task, agreement: Agreement | None) -> bool:
    return agreement is not None and agreement.stamp == _stamp(task)


def check_up_to_date(task: Task, *, allow_stale: bool) -> bool:
    """Figures that later work has overtaken go only to those who ask for them."""
    stored = overall(task)
    fresh = is_up_to_date(task, stored)
    if stored and not fresh and not allow_stale:
        raise InputError(
            "Work or settings have changed since agreement was computed. "
            "POST to agreement/ to compute it again, or add ?stale=true for the earlier figures."
        )
    return fresh


def latest_job(task: Task) -> Job | None:
    return task.study.jobs.filter(task=JOB, arguments__task_id=task.pk).first()


@transaction.atomic
def start(task: Task) -> Job:
    """The job that computes the task's agreement: a new one, unless one is under way."""
    task.lock()
    job = latest_job(task)
    return job if job and job.unfinished else enqueue(task.study, f"Agreement: {task.name}"[:200], JOB, task_id=task.pk)


def compute(job: Job, task_id: int) -> None:
    task = Task.objects.filter(pk=task_id).first()
    if task is None:
        return
    stamp, computed, variable = _stamp(task), timezone.now(), _highest_level(task)
    unit_of = _units(task, variable)
    comparison, units = Comparison(rated_items(task)), []
    entries = list(shared_entries(task).order_by("drawing"))
    for begin in range(0, len(entries), BATCH):
        job.report(0.8 * begin / len(entries), "Matching marks")
        batch = {entry.drawing_id: entry for entry in entries[begin : begin + BATCH]}
        for drawing, size, independent, current in _ratings(task, list(batch)):
            summary = comparison.add(independent, size)
            if current != independent:
                summary = comparison.disagreement(current, size)
            units.append(unit_of.get(drawing, ""))
            batch[drawing].disagreement, batch[drawing].disputed_items = summary
        QueueEntry.objects.bulk_update(batch.values(), ["disagreement", "disputed_items"], batch_size=100)

    results: list[Agreement] = []
    scopes = [(None, len(units)), *comparison.pairs().items()]
    for pair, drawings in scopes:
        job.report(0.8 + 0.2 * len(results) / len(scopes), "Computing coefficients")
        figures = comparison.figures(pair, units=np.array(units) if variable else None)
        results.append(
            Agreement(
                task=task,
                first_id=pair and pair[0],
                second_id=pair and pair[1],
                drawings=drawings,
                figures=[
                    {"item": item, "of": of, "measure": measure, **asdict(estimate)}
                    for item, of, measure, estimate in figures
                ],
                nested_in=variable.label if variable else "",
                stamp=stamp,
                computed=computed,
            )
        )
    with transaction.atomic():
        task.lock()
        task.agreements.all().delete()
        Agreement.objects.bulk_create(results)


def _ratings(
    task: Task, drawing_ids: list[int]
) -> Iterator[tuple[int, tuple[int, int], dict[int, Rating], dict[int, Rating]]]:
    """Each drawing with its size, and its ratings by rater: before any was sent back, and as they now stand."""
    drawings = task.drawings().in_bulk(drawing_ids)
    names = ("drawing", "rater", "submitted_marks", "submitted_answers", "last_submitted", "independent")
    rows = _submitted(task).filter(drawing__in=list(drawings)).order_by("drawing").values_list(*names)
    for drawing, group in groupby(rows, key=lambda row: row[0]):
        edits: Edits = drawings[drawing].edits
        independent, current = {}, {}
        for _, rater, marks, answers, submitted, before in group:
            independent[rater] = current[rater] = as_rating(task, edits, marks, answers, submitted)
            if before:
                then = datetime.fromisoformat(before["submitted"])
                independent[rater] = as_rating(task, edits, before["marks"], before["answers"], then)
        if len(current) >= 2:
            yield drawing, edits.size, independent, current


def _submitted(task: Task) -> AnnotationQuerySet:
    return Annotation.objects.submitted().filter(task=task, is_adjudication=False)


def _shared_drawings(task: Task) -> DrawingQuerySet:
    return task.study.drawings.filter(pk__in=shared_entries(task).values("drawing"))


def _highest_level(task: Task) -> Variable | None:
    known = {variable.key: variable for variable in variables_for(Access(task.study, None))}
    return next((known[key] for key in reversed(task.study.nesting or ()) if key in known), None)


def _units(task: Task, variable: Variable | None) -> dict[int, str]:
    """Drawings whose unit is unknown make up one unit together, which errs towards wide intervals."""
    if variable is None:
        return {}
    ids, values = read_variables(task.study, _shared_drawings(task), [variable]).values()
    return dict(zip(ids, map(repr, values), strict=True))


def _stamp(task: Task) -> str:
    shared, variable = _shared_drawings(task), _highest_level(task)
    inputs = (
        rated_items(task),
        shared_entries(task).aggregate(Count("pk"), Sum("drawing"), Sum("submitted"), Max("pk")),
        _submitted(task).filter(drawing__in=shared_entries(task).values("drawing")).aggregate(Max("last_submitted")),
        list(shared.exclude(edit_stamp="").values_list("pk", "edit_stamp")),
        variable and variable.label,
        _units(task, variable),
    )
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


def table_rows(task: Task, *, allow_stale: bool) -> Iterator[list[Any]]:
    """Every figure, under `COLUMNS`. Those for all raters come first, and name no rater."""
    agreements = list(task.agreements.select_related("first", "second"))
    if not agreements:
        raise InputError("This task's agreement has not been computed yet. Open its page, or POST to agreement/.")
    fresh, names = check_up_to_date(task, allow_stale=allow_stale), dict(task.study.items.values_list("code", "name"))
    return (
        [
            task.slug,
            each.first and each.first.name,
            each.second and each.second.name,
            figure["item"],
            names.get(figure["item"]),
            *(figure[name] for name in FIGURE_COLUMNS),
            each.nested_in,
            each.computed.isoformat(timespec="seconds"),
            fresh,
        ]
        for each in agreements
        for figure in each.figures
    )
