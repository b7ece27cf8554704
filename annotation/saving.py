"""The one way in for annotations: the editor, imports and the demo all come through here."""

from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotation import holds
from annotation.history import keep_state
from annotation.models import Annotation, Hold, QueueEntry, Rater, Task
from annotation.validation import checked_body
from drawings.models import Drawing
from limner.errors import InputError

Status = Annotation.Status


class StaleRevision(InputError):
    """The save was based on an earlier revision. Nothing was changed."""

    def __init__(self, current: Annotation) -> None:
        super().__init__(f"This annotation has changed, and is now at revision {current.revision}.", "revision")
        self.current = current


def save_annotation(task: Task, drawing: Drawing, rater: Rater, body: Any, *, adjudication: bool = False) -> Annotation:
    """Save `{revision, status, marks, answers, comment, flagged, seconds}`. What is left out stays as it was.

    A drawing has one adjudication in each task, and it goes by the name of whoever saved it last.
    """
    if not task.study_id == drawing.study_id == rater.study_id:
        raise InputError("The task, the drawing and the rater must belong to one study.")
    changes = checked_body(task, drawing, body)
    with transaction.atomic():
        task.lock()
        key = {"task": task, "drawing": drawing, "is_adjudication": adjudication}
        key |= {} if adjudication else {"rater": rater}
        annotation = next(iter(Annotation.objects.filter(**key).order_by()), None) or Annotation(**key)
        if changes.pop("revision") != annotation.revision:
            raise StaleRevision(annotation)
        if changes["status"] == Status.RETURNED and annotation.status != Status.RETURNED:
            raise InputError("status can be set to returned only by a lead who sends the work back.", "status")
        # Two tabs each report their own total.
        changes["seconds"] = max(changes.get("seconds", 0), annotation.seconds)
        counted_before = annotation.first_submitted is not None
        _revise(annotation, changes | {"rater": rater})
        if not adjudication:
            _tell_queue(annotation, counted_before)
        elif annotation.first_submitted:
            # A lead has settled what others skipped. A drawing of the overlap still needs its raters.
            task.queue.filter(drawing=drawing, required=1, submitted=0).update(required=0)
    return annotation


@transaction.atomic
def send_back(task: Task, drawing: Drawing, rater_id: int, note: str) -> Annotation:
    """Ask a rater to look again. What they submitted counts until they submit once more."""
    task.lock()
    annotation = task.annotations.filter(drawing=drawing, rater=rater_id, is_adjudication=False).first()
    if annotation is None:
        raise InputError("That rater has no annotation of this drawing.", "rater")
    if annotation.rater.user_id not in task.workers().values_list("pk", flat=True):
        raise InputError(f"{annotation.rater.name} does not work on this task, so would never see it.", "rater")
    if task.closed or not task.drawings().filter(pk=drawing.pk).exists():
        raise InputError("This task no longer hands out this drawing, so the rater would never see it.")
    if annotation.first_submitted and annotation.independent is None:
        # A rating that was changed on a lead's advice would flatter the agreement.
        annotation.independent = {
            "marks": annotation.submitted_marks,
            "answers": annotation.submitted_answers,
            "submitted": str(annotation.last_submitted),
        }
    _revise(annotation, {"status": Status.RETURNED, "note": note})
    return annotation


def _revise(annotation: Annotation, changes: dict[str, Any]) -> None:
    if annotation.pk:
        keep_state(annotation, changes)
    for name, value in changes.items():
        setattr(annotation, name, value)
    annotation.revision += 1
    annotation.commented = bool(annotation.comment) or any("comment" in mark for mark in annotation.marks)
    if annotation.status == Status.SUBMITTED:
        annotation.submitted_marks, annotation.submitted_answers = annotation.marks, annotation.answers
        annotation.last_submitted = timezone.now()
        annotation.first_submitted = annotation.first_submitted or annotation.last_submitted
        annotation.note = ""
    annotation.save()


def _tell_queue(annotation: Annotation, counted_before: bool) -> None:
    task, drawing_id, user_id = annotation.task_id, annotation.drawing_id, annotation.rater.user_id
    if counted_before:
        return
    if annotation.first_submitted:
        QueueEntry.objects.filter(task=task, drawing=drawing_id).update(submitted=F("submitted") + 1)
    if user_id is None:
        return
    if annotation.status in (Status.SUBMITTED, Status.SKIPPED):
        Hold.objects.filter(task=task, drawing=drawing_id, user=user_id).delete()
    else:
        holds.hold_started(task, drawing_id, user_id)


def as_json(annotation: Annotation | None) -> dict[str, Any]:
    """As the API gives it. Revision 0 means that there is none yet."""
    annotation = annotation or Annotation()
    names = ("revision", "status", "marks", "answers", "comment", "flagged", "seconds", "note")
    return {name: getattr(annotation, name) for name in names} | {"submitted": annotation.first_submitted is not None}
