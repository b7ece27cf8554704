"""Settling disagreements. The raters' own annotations are never changed by it."""

import secrets
from collections import Counter
from statistics import median_low
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.http import Http404

from annotation.agreement import shared_entries
from annotation.models import Annotation, Item, Task
from drawings.models import Drawing
from limner.agreement.matching import merge_marks


def drawing_to_adjudicate(task: Task, drawing_id: int) -> Drawing:
    """One of the task's drawings, or one that was annotated in it before it was taken out."""
    annotated = Drawing.objects.filter(annotations__task=task)
    drawing = task.drawings().filter(pk=drawing_id).first() or annotated.filter(pk=drawing_id).first()
    if drawing is None:
        raise Http404("This task has no such drawing.")
    return drawing


def adjudication_of(task: Task, drawing: Drawing) -> Annotation | None:
    return task.annotations.filter(drawing=drawing, is_adjudication=True).first()


def disagreements(task: Task) -> QuerySet[Any]:
    """Queue entries, worst first, with `adjudicated`. Drawings that have not been compared yet come last."""
    settled = Annotation.objects.submitted().filter(task=task, drawing=OuterRef("drawing"), is_adjudication=True)
    entries = shared_entries(task).filter(Q(disagreement__gt=0) | Q(disagreement=None))
    return entries.annotate(adjudicated=Exists(settled)).order_by(F("disagreement").desc(nulls_last=True), "drawing")


def ratings_of(task: Task, drawing: Drawing) -> dict[str, Any]:
    """Each rater's work, a proposed merge of what was submitted, and the drawing to go on to."""
    annotations = list(task.annotations.filter(drawing=drawing, is_adjudication=False).select_related("rater"))
    submitted = [each for each in annotations if each.first_submitted]
    workers = set(task.workers().values_list("pk", flat=True))
    marks = merge_marks([each.submitted_marks for each in submitted], drawing.edits.size)
    return {
        "ratings": [
            {
                "rater": each.rater_id,
                "name": each.rater.name,
                "status": each.status,
                "submitted": each.first_submitted is not None,
                "marks": each.submitted_marks if each.first_submitted else each.marks,
                "answers": each.submitted_answers if each.first_submitted else each.answers,
                "comment": each.comment,
                "flagged": each.flagged,
                "can_return": each.rater.user_id in workers and not task.closed,
            }
            for each in annotations
        ],
        "merged": {
            "marks": [{"id": secrets.token_hex(6), **mark} for mark in marks],
            "answers": _merged_answers(task, submitted),
        },
        "next": _next_worst(task, drawing),
    }


def _merged_answers(task: Task, annotations: list[Annotation]) -> dict[str, Any]:
    """A rating's lower median, and otherwise the commonest answer. A tie is left to the lead."""
    merged = {}
    for code, kind in task.accepted_items().values_list("code", "kind"):
        answers = [each.submitted_answers[code] for each in annotations if code in each.submitted_answers]
        if not answers:
            continue
        (commonest, most), *others = Counter(answers).most_common(2)
        if kind == Item.Kind.RATING:
            merged[code] = median_low(answers)
        elif not others or others[0][1] < most:
            merged[code] = commonest
    return merged


def _next_worst(task: Task, drawing: Drawing) -> int | None:
    """Go on down the list and then round again, so that a drawing left for later does not come straight back."""
    waiting = disagreements(task).filter(adjudicated=False).exclude(drawing=drawing).values_list("drawing", flat=True)
    here = task.queue.filter(drawing=drawing, submitted__gte=2).values_list("disagreement", flat=True)
    for score in here:
        later = Q(disagreement=score, drawing__gt=drawing.pk)
        if score is not None:
            later |= Q(disagreement__lt=score) | Q(disagreement=None)
        if found := waiting.filter(later).first():
            return found
    return waiting.first()
