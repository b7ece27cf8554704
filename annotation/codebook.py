"""Changing a study's codebook. No change touches a stored mark."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from annotation.items import COLOURS, apply_fields
from annotation.models import Item, Task
from annotation.tasks import begun_tasks, changing_items, set_items
from annotation.tree import in_tree_order
from limner.errors import InputError
from studies.models import Study

MAX_ITEMS = 2_000


def items_in_use(study: Study) -> set[int]:
    """Those of any task that has been begun: an open editor may hold marks that the server has not seen yet."""
    begun, links = begun_tasks(study.pk), (Task.items.through, Task.former_items.through)
    return {pk for link in links for pk in link.objects.filter(task__in=begun).values_list("item", flat=True)}


def freest_colour(items: Iterable[Item]) -> str:
    uses = Counter(item.colour for item in items if not item.retired)
    return min(COLOURS, key=uses.__getitem__)


def save_item(study: Study, code: str | None, fields: Mapping[str, Any]) -> Item:
    """Add an item, or change the fields given of the one with this code.

    `parent` is a code or None, `position` counts from 0 among the items under that parent, and `tasks` holds slugs.
    """
    with changing_items(study):
        items = {item.code: item for item in study.items.all()}
        if code and code not in items:
            raise InputError(f"The item {code} has just been deleted.")
        item = items[code] if code else Item(study=study, order=MAX_ITEMS, colour=freest_colour(items.values()))
        apply_fields(item, fields, in_use=item.pk in items_in_use(study))
        if not code and (twin := next((other for other in items if other.casefold() == item.code.casefold()), None)):
            raise InputError(f"There is already an item with the code {twin}. It may be retired.", "code")
        item.save()
        items[item.code] = item
        _place(item, items, fields)
        _put_in_tasks(item, fields.get("tasks"))
    return item


def _place(item: Item, items: dict[str, Item], fields: Mapping[str, Any]) -> None:
    if "parent" in fields:
        parent = items.get(fields["parent"])
        if fields["parent"] and parent is None:
            raise InputError(f"The codebook has no item “{fields['parent']}”.", "parent")
        if parent != item.parent:
            item.parent, item.order = parent, MAX_ITEMS
            item.save(update_fields=["parent", "order"])
    ordered = sorted(items.values(), key=lambda each: each.order)
    if "position" in fields:
        siblings = [each for each in ordered if each.parent_id == item.parent_id and each is not item]
        siblings.insert(fields["position"], item)
        ordered = siblings + [each for each in ordered if each.parent_id != item.parent_id]
    store_order(ordered)


def store_order(items: list[Item]) -> None:
    """Number all of a study's items as the tree reads. Items under one parent keep the order given."""
    if len(items) > MAX_ITEMS:
        raise InputError(f"A codebook holds at most {MAX_ITEMS:,} items.")
    tree = [item for item, _ in in_tree_order(items)]
    if looped := set(items).difference(tree):
        codes = ", ".join(sorted(item.code for item in looped)[:5])
        raise InputError(f"An item cannot be placed under itself or under an item below it: see {codes}.", "parent")
    moved = [item for order, item in enumerate(tree) if item.order != order]
    for order, item in enumerate(tree):
        item.order = order
    Item.objects.bulk_update(moved, ["order"], batch_size=200)


def _put_in_tasks(item: Item, slugs: Iterable[str] | None) -> None:
    tasks = {task.slug: task for task in Task.objects.filter(study=item.study_id)}
    wanted = set(item.tasks.values_list("slug", flat=True) if slugs is None else slugs)
    if unknown := wanted - tasks.keys():
        raise InputError(f"There is no task “{min(unknown)}”.", "tasks")
    for slug, task in tasks.items():
        set_items(task, [*task.items.exclude(pk=item.pk), *([item] if slug in wanted else [])])


def delete_item(item: Item) -> None:
    """Items under it move up."""
    with changing_items(item.study):
        if item.pk in items_in_use(item.study):
            raise InputError(f"{item.code} is in a task that has been begun. Retire it instead.")
        item.children.update(parent=item.parent)
        item.delete()
