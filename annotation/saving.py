"""The one way in for annotations: the editor, imports and the demo all come through here."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from annotation import holds
from annotation.history import keep_state
from annotation.models import Annotation, Hold, Rater, Task
from annotation.validation import accepted_by_code, checked_body
from drawings.models import Drawing
from limner.errors import InputError

Status = Annotation.Status
Key = tuple[int, int | None]


class StaleRevision(InputError):
    """The save was based on an earlier revision. Nothing was changed."""

    def __init__(self, current: Annotation) -> None:
        super().__init__(f"This annotation has changed, and is now at revision {current.revision}.", "revision")
        self.current = current


class Save(NamedTuple):
    drawing: Drawing
    rater: Rater
    body: Any
    """`{revision, status, marks, answers, comment, flagged, seconds}`. What is left out stays as it was."""
    adjudication: bool = False
    """A drawing has one adjudication in each task, and it goes by the name of whoever saved it last."""

    @property
    def key(self) -> Key:
        return key_of(self.drawing.pk, self.rater.pk, self.adjudication)


def key_of(drawing_id: int, rater_id: int, adjudication: bool) -> Key:
    """What a task has only one annotation for."""
    return drawing_id, None if adjudication else rater_id


def save_annotation(task: Task, drawing: Drawing, rater: Rater, body: Any, *, adjudication: bool = False) -> Annotation:
    return save_annotations(task, [Save(drawing, rater, body, adjudication)])[0]


def save_annotations(task: Task, saves: Sequence[Save]) -> list[Annotation]:
    """All of them, or none. Others' saves wait meanwhile, so give a few dozen at most."""
    if any(not task.study_id == save.drawing.study_id == save.rater.study_id for save in saves):
        raise InputError("The task, the drawing and the rater must belong to one study.")
    items = accepted_by_code(task)
    checked = [checked_body(items, save.drawing, save.body) for save in saves]
    with transaction.atomic():
        task.lock()
        theirs = Q(rater__in={save.rater.pk for save in saves}) | Q(is_adjudication=True)
        rows = task.annotations.filter(theirs, drawing__in=[save.drawing.pk for save in saves]).order_by()
        stored = {key_of(each.drawing_id, each.rater_id, each.is_adjudication): each for each in rows}
        saved, uncounted = [], []
        for save, changes in zip(saves, checked, strict=True):
            if save.key not in stored:
                stored[save.key] = Annotation(task=task, drawing=save.drawing, is_adjudication=save.adjudication)
            saved.append(annotation := stored[save.key])
            if not annotation.first_submitted:
                uncounted.append(annotation)
            _accept(annotation, changes | {"rater": save.rater})
            if annotation.pk:
                annotation.save()
        Annotation.objects.bulk_create([annotation for annotation in saved if not annotation.pk])
        _tell_queue(task, [annotation for annotation in uncounted if not annotation.is_adjudication])
        if settled := [each.drawing_id for each in saved if each.is_adjudication and each.first_submitted]:
            # A lead has settled what others skipped. A drawing of the overlap still needs its raters.
            task.queue.filter(drawing__in=settled, required=1, submitted=0).update(required=0)
    return saved


def _accept(annotation: Annotation, changes: dict[str, Any]) -> None:
    if changes.pop("revision") != annotation.revision:
        raise StaleRevision(annotation)
    if changes["status"] == Status.RETURNED and annotation.status != Status.RETURNED:
        raise InputError("status can be set to returned only by a lead who sends the work back.", "status")
    # Two tabs each report their own total.
    _revise(annotation, changes | {"seconds": max(changes.get("seconds", 0), annotation.seconds)})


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
    annotation.save()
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


def _tell_queue(task: Task, annotations: list[Annotation]) -> None:
    """These had not been submitted before this save."""
    gained = Counter(annotation.drawing_id for annotation in annotations if annotation.first_submitted)
    for gain in set(gained.values()):
        drawings = [drawing for drawing in gained if gained[drawing] == gain]
        task.queue.filter(drawing__in=drawings).update(submitted=F("submitted") + gain)
    for annotation in annotations:
        if (user_id := annotation.rater.user_id) is None:
            continue
        if annotation.status in (Status.SUBMITTED, Status.SKIPPED):
            Hold.objects.filter(task=task, drawing=annotation.drawing_id, user=user_id).delete()
        else:
            holds.hold_started(task.pk, annotation.drawing_id, user_id)


def as_json(annotation: Annotation | None) -> dict[str, Any]:
    """As the API gives it. Revision 0 means that there is none yet."""
    annotation = annotation or Annotation()
    names = ("revision", "status", "marks", "answers", "comment", "flagged", "seconds", "note")
    return {name: getattr(annotation, name) for name in names} | {"submitted": annotation.first_submitted is not None}
