"""COCO. A point is an object with one keypoint, so that a face can have any number of eyes."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from annotation.models import Item
from exchange.formats.pictures import FRAME, file_stems, image_entries, placed_marks, readme
from exchange.formats.streams import Entry, json_chunks, zip_chunks
from exchange.selection import Picture, Selection

COORDINATES = f"Coordinates are pixels of {FRAME}."


def write_json(selection: Selection) -> Iterator[bytes]:
    return json_chunks(_members(selection, []), batch=2000)


def write_zip(selection: Selection) -> Iterator[bytes]:
    def entries() -> Iterator[Entry]:
        shown: list[Picture] = []
        yield "coco.json", json_chunks(_members(selection, shown), batch=2000)
        yield from image_entries(selection, [picture.id for picture in shown])
        yield readme(selection, COORDINATES)

    return zip_chunks(entries())


def _members(selection: Selection, shown: list[Picture]) -> Iterator[tuple[str, Any]]:
    """The annotations come first, since they decide which images are listed and what was left out."""
    yield "annotations", _annotations(selection, shown)
    stems = file_stems(selection.pictures.values())
    yield "images", (_image(picture, stems[picture.id]) for picture in shown)
    names = {item.pk: item.name for item in selection.items.values()}
    items = enumerate(selection.items.values(), 1)
    yield "categories", [_category(number, item, names) for number, item in items if item.kind in ("box", "point")]
    yield "licenses", []
    about = {"description": selection.study.name, "synthetic": selection.study.synthetic, "coordinates": COORDINATES}
    yield "info", about | {"left_out": dict(+selection.left_out)}


def _annotations(selection: Selection, shown: list[Picture]) -> Iterator[dict[str, Any]]:
    numbers, categories = count(1), dict[str, int]()
    for picture, group in placed_marks(selection):
        shown.append(picture)
        if len(categories) != len(selection.items):
            categories = {code: number for number, code in enumerate(selection.items, 1)}
        for done, marks in group:
            shared = {"image_id": picture.id, "iscrowd": 0, "segmentation": [], "task": done.task}
            shared |= {"annotator": done.annotator, "counted": done.counted, "adjudication": done.adjudication}
            for mark in marks:
                x, y, width, height = mark["x"], mark["y"], mark.get("width", 0), mark.get("height", 0)
                entry = {"id": next(numbers), "category_id": categories[mark["item"]], **shared}
                entry["bbox"], entry["area"] = (x, y, width, height), width * height
                if "width" not in mark:
                    entry["keypoints"], entry["num_keypoints"] = (x, y, 2), 1
                if "comment" in mark:
                    entry["comment"] = mark["comment"]
                yield entry


def _image(picture: Picture, stem: str) -> dict[str, Any]:
    width, height = picture.edits.size
    return {"id": picture.id, "file_name": f"{stem}.jpg", "width": width, "height": height, "limner": picture.identity}


def _category(number: int, item: Item, names: dict[int, str]) -> dict[str, Any]:
    category = {"id": number, "name": item.name, "code": item.code, "supercategory": names.get(item.parent_id or 0, "")}
    return category | ({"keypoints": [item.name], "skeleton": []} if item.kind == Item.Kind.POINT else {})
