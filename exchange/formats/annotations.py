"""Limner's own JSON: the codebook, and each annotation as the API takes it."""

from collections.abc import Iterator
from typing import Any

from annotation.models import Item
from exchange.formats.streams import json_chunks
from exchange.selection import Selection, Submission

FORMAT = "limner-annotations"


def write_json(selection: Selection) -> Iterator[bytes]:
    codes = {item.pk: item.code for item in selection.items.values()}
    document = {
        "format": FORMAT,
        "version": 1,
        "study": selection.study.name,
        "synthetic": selection.study.synthetic,
        "coordinates": "pixels of the upright original, from its top left",
        "items": [_item(item, codes) for item in selection.items.values()],
        "annotations": map(_annotation, selection.submissions()),
    }
    return json_chunks(document.items())


def _item(item: Item, codes: dict[int, str]) -> dict[str, Any]:
    parent = codes.get(item.parent_id or 0)
    return {"code": item.code, "name": item.name, "kind": item.kind, "parent": parent, "options": item.options}


def _annotation(done: Submission) -> dict[str, Any]:
    picture = done.picture
    return {
        **picture.identity,
        "id": picture.id,
        "excluded": picture.excluded,
        **dict(zip(Submission._fields[1:], done[1:], strict=True)),
    }
