"""The codebook as a tree."""

from collections import defaultdict
from collections.abc import Iterable

from annotation.models import Item


def in_tree_order(items: Iterable[Item]) -> list[tuple[Item, int]]:
    """Each item with its depth, followed by those under it. Give it all of a study's items. It fills in parents."""
    children: dict[int | None, list[Item]] = defaultdict(list)
    for item in items:
        children[item.parent_id].append(item)
    ordered, waiting = [], [(item, 0) for item in reversed(children[None])]
    while waiting:
        item, depth = waiting.pop()
        ordered.append((item, depth))
        for child in reversed(children[item.pk]):
            child.parent = item
            waiting.append((child, depth + 1))
    return ordered


def with_ancestors(item: Item) -> list[Item]:
    line = [item]
    while parent := line[-1].parent:
        line.append(parent)
    return line
