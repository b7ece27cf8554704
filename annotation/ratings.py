"""Stored annotations as the library compares them."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from annotation.models import Item, Task
from annotation.tree import in_tree_order
from limner.agreement.comparison import Rated, Rating
from limner.edits import Edits, Mark

COMPARED = (Item.Kind.BOX, Item.Kind.POINT, Item.Kind.CHOICE, Item.Kind.RATING)


def rated_items(task: Task) -> list[Rated]:
    """The task's items in tree order. Retired ones are left out: some raters were offered them and some not."""
    present = set(task.items.filter(retired=False, kind__in=COMPARED).values_list("pk", flat=True))
    tree = in_tree_order(Item.objects.filter(study=task.study_id))
    return [Rated(item.code, item.kind, item.options + item.former_options) for item, _ in tree if item.pk in present]


def as_rating(
    task: Task, edits: Edits, marks: Iterable[Mark], answers: Mapping[str, Any], submitted: datetime
) -> Rating:
    """On the edited picture: marks outside a crop do not count."""
    return Rating([placed for mark in marks if (placed := edits.place(mark))], answers, task.unasked(submitted))
