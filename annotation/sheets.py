"""What the editor needs in order to show a task and a drawing."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any, cast

from django.contrib.auth.models import User

from annotation import holds
from annotation.models import UNFINISHED, Annotation, AnnotationQuerySet, Item, Task
from annotation.queue import take
from annotation.saving import as_json
from annotation.tree import in_tree_order, with_ancestors
from drawings.files import image_url
from drawings.models import Drawing
from studies.access import Access

ITEM_FIELDS = ("code", "name", "guidance", "colour", "kind", "options")


def task_description(task: Task) -> dict[str, Any]:
    tree = [item for item, _ in in_tree_order(Item.objects.filter(study=task.study_id))]
    present = set(task.items.values_list("pk", flat=True))
    accepted = present.union(task.former_items.values_list("pk", flat=True))
    shown = {above.pk for item in tree if item.pk in accepted for above in with_ancestors(item)}
    offered = {item.pk for item in tree if item.pk in present and not item.retired and item.kind != Item.Kind.GROUP}
    items = [
        {name: getattr(item, name) for name in ITEM_FIELDS}
        | {
            "hotkey": item.hotkey if item.pk in offered else "",
            "parent": item.parent.code if item.parent else None,
            "offered": item.pk in offered,
        }
        for item in tree
        if item.pk in shown
    ]
    return {name: getattr(task, name) for name in ("slug", "name", "instructions", "show_back")} | {"items": items}


def drawing_description(access: Access, task: Task, drawing: Drawing) -> dict[str, Any]:
    slug, edits = access.study.slug, drawing.edits
    back = drawing.back if task.show_back else None
    return {
        "id": drawing.pk,
        "code": drawing.code,
        "width": drawing.width,
        "height": drawing.height,
        "crop": asdict(edits.crop),
        "rotation": edits.rotation,
        "image": image_url(slug, drawing),
        "full_image": image_url(slug, drawing, "full"),
        "back_image": image_url(slug, back) if back else None,
    }


def own_annotations(access: Access, task: Task) -> AnnotationQuerySet:
    return Annotation.objects.filter(task=task, rater__user=access.user, is_adjudication=False)


def sheet(access: Access, task: Task, drawing: Drawing) -> dict[str, Any]:
    """One drawing, opened without the queue. It is held all the same, so that nobody else is sent to it."""
    annotation = own_annotations(access, task).filter(drawing=drawing).first()
    if annotation is None and access.user:
        holds.hold(task, [drawing.pk], access.user)
    return {"drawing": drawing_description(access, task, drawing), "annotation": as_json(annotation)}


def next_sheets(access: Access, task: Task, count: int, exclude: Collection[int] = ()) -> dict[str, Any]:
    ids, standing = take(task, cast(User, access.user), count, exclude)
    drawings = Drawing.objects.in_bulk(ids)
    own = {each.drawing_id: each for each in own_annotations(access, task).filter(drawing__in=ids).order_by()}
    sheets = [
        {"drawing": drawing_description(access, task, drawings[pk]), "annotation": as_json(own.get(pk))}
        for pk in ids
        if pk in drawings
    ]
    counts = standing.counts(task, task.queue.filter(UNFINISHED).count())
    progress = {"done": counts["done"], "left": counts["left"]}
    return {"sheets": sheets, "held_by_others": counts["held_by_others"], "progress": progress}
