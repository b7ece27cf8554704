"""From the annotations that count to answers, and to the position, figure and anthropomorphism blocks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.db.models import Exists, OuterRef, Q

from annotation.models import Annotation, Item, Task
from drawings.metadata import variable_key
from drawings.models import DrawingQuerySet
from limner import marks as features
from limner.edits import Edits, Mark
from limner.errors import InputError
from limner.marks import NoMainFigureError, Scheme
from studies.models import Study

MARK_BLOCKS = ("position", "figure", "anthropomorphism")
NOT_ANNOTATED = "not annotated"
Outcome = Mapping[str, float] | str
"""A block's values for one drawing, or why it has none."""


@dataclass(frozen=True)
class MarkedDrawing:
    id: int
    size: tuple[int, int]
    marks: list[Mark]
    """On the edited picture, which has that size."""
    looked_for: set[str]
    """The items of the tasks in which it was annotated. Only for these does no mark mean that there is none."""


def scheme_of(study: Study, subject: str = "") -> Scheme:
    """`subject` names a box item to take as the main figure, instead of the one that the codebook names."""
    items = {item.pk: item for item in study.items.all()}
    if subject and not any(item.code == subject and item.kind == Item.Kind.BOX for item in items.values()):
        raise InputError(f"The codebook has no box item with the code “{subject}”.", "subject")
    markable = [item for item in items.values() if item.kind in (Item.Kind.BOX, Item.Kind.POINT)]
    labelled = any(item.count_label for item in items.values())
    # A codebook that gives no labels has each of its items counted by itself.
    labels = {item.code: _label(item, items) if labelled else item.name for item in markable if not item.uncounted}
    # A task that nobody has worked on, such as a starter task in a study of houses, has counted nothing.
    annotated = annotated_items(study)
    if any(labels.get(code) for code in annotated):
        in_use = {labels.get(code) for code in annotated}
        labels = {code: label for code, label in labels.items() if label in in_use}
    keys: dict[str, str] = {}
    for label in filter(None, labels.values()):
        keys[label] = keys.get(label) or variable_key(label, [features.NONE, *keys.values()]).removeprefix("var_")
    return Scheme(
        subjects=[subject] if subject else [item.code for item in markable if item.role == Item.Role.SUBJECT],
        characters=[item.code for item in markable if item.role == Item.Role.CHARACTER],
        labels={code: keys[label] for code, label in labels.items() if label},
    )


def _label(item: Item | None, items: dict[int, Item]) -> str:
    while item and not item.uncounted:
        if item.count_label:
            return item.count_label
        item = items.get(item.parent_id or 0)
    return ""


def offered_items(study: Study) -> dict[int, set[str]]:
    """The codes of each task's items."""
    offered = defaultdict(set)
    for task, code in Task.items.through.objects.filter(task__study=study).values_list("task", "item__code"):
        offered[task].add(code)
    return offered


def annotated_items(study: Study) -> set[str]:
    """The codes of the items of those tasks that have a submitted annotation."""
    begun = study.tasks.filter(Exists(Annotation.objects.submitted().filter(task=OuterRef("pk"))))
    return set(study.items.filter(Q(tasks__in=begun) | Q(former_tasks__in=begun)).values_list("code", flat=True))


def marked_drawings(study: Study, drawings: DrawingQuerySet) -> Iterator[MarkedDrawing]:
    """Each annotated drawing, with its tasks joined. An item that several tasks offer is taken from the oldest."""
    offered, known = offered_items(study), study.tasks.in_bulk()
    annotations = Annotation.objects.filter(drawing__in=drawings.values("pk")).counted().order_by("drawing", "task")
    page = ("drawing__stored_edits", "drawing__width", "drawing__height")
    rows = annotations.values_list("drawing", "task", "submitted_marks", *page, "last_submitted").iterator(2000)
    for drawing, group in groupby(rows, lambda row: row[0]):
        tasks = list(group)
        edits, marks, looked_for = Edits.from_stored(*tasks[0][3:6]), [], set[str]()
        for _, task, submitted, *_, when in tasks:
            marks += [mark for mark in submitted if mark["item"] not in looked_for]
            looked_for |= offered[task] - known[task].unasked(when) | {mark["item"] for mark in submitted}
        if tasks[0][3]:
            marks = [placed for mark in marks if (placed := edits.place(mark))]
        yield MarkedDrawing(drawing, edits.size, marks, looked_for)


def counted_answers(drawings: DrawingQuerySet, code: str) -> dict[int, Any]:
    """Each drawing's answer to one item. As with marks, the oldest task's is the one that stays."""
    counted = Annotation.objects.filter(drawing__in=drawings.values("pk")).counted().order_by("-task")
    return {pk: given[code] for pk, given in counted.values_list("drawing", "submitted_answers") if code in given}


def mark_features(study: Study, drawings: DrawingQuerySet, subject: str = "") -> dict[int, dict[str, Outcome]]:
    """The three blocks for each drawing that has an annotation."""
    scheme = scheme_of(study, subject)
    in_tasks = set().union(*offered_items(study).values())
    counted = scheme.labels.keys() & in_tasks - set(study.items.filter(retired=True).values_list("code", flat=True))
    return {drawing.id: _outcomes(drawing, scheme, counted) for drawing in marked_drawings(study, drawings)}


def _outcomes(drawing: MarkedDrawing, scheme: Scheme, counted: set[str]) -> dict[str, Outcome]:
    def counts(block: str, marks: list[Mark]) -> Outcome:
        if drawing.looked_for.isdisjoint(scheme.labels) or not counted <= drawing.looked_for:
            return NOT_ANNOTATED
        return {f"{block}_{label}": count for label, count in features.count_parts(marks, scheme).items()}

    outcomes = {"anthropomorphism": counts("anthropomorphism", drawing.marks)}
    try:
        figure = features.main_figure(drawing.marks, scheme)
    except NoMainFigureError as error:
        reason = NOT_ANNOTATED if drawing.looked_for.isdisjoint(scheme.subjects) else str(error)
        return {**outcomes, "position": reason, "figure": reason}
    parts = counts("figure", features.marks_of(figure, drawing.marks, scheme))
    return {**outcomes, "position": features.position(figure, *drawing.size), "figure": parts}


def mark_columns(block: str, scheme: Scheme) -> list[str]:
    if block == "position":
        return ["position_x", "position_y", "position_area"]
    return [f"{block}_{label}" for label in features.count_parts([], scheme)]
