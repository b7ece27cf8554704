"""COCO: boxes, outlines and keypoints."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exchange.readers.records import POLYGONS, Label, Reading, Record, Shape, box_around, from_limner, number, text


def read(document: dict[str, Any], reading: Reading) -> None:
    categories = {category["id"]: category for category in document["categories"]}
    pictures = {image["id"]: _picture(image) for image in document["images"]}
    if len(pictures) < len(document["images"]) or len(categories) < len(document["categories"]):
        raise ValueError("an id is used twice")
    records: dict[tuple[Any, ...], Record] = {}
    for entry in document["annotations"]:
        if entry["image_id"] not in pictures or entry["category_id"] not in categories:
            reading.notes["Objects left out, as the file does not list their image or category"] += 1
            continue
        whose = {name: text(entry.get(name)) for name in ("annotator", "task")}
        key = entry["image_id"], *whose.values(), entry.get("adjudication") is True
        if key not in records:
            standing: dict[str, Any] = {"counted": entry.get("counted") is True, "adjudication": key[-1], **whose}
            records[key] = replace(pictures[entry["image_id"]], shapes=[], **standing)
        shapes = list(_shapes(entry, categories[entry["category_id"]], reading))
        reading.notes["Objects left out, as they have no box, outline or keypoint"] += not shapes
        records[key].shapes += shapes  # type: ignore[operator]
    # COCO does not say whether anyone looked at these.
    reading.notes["Images with no objects, left unannotated"] += len(pictures.keys() - {key[0] for key in records})
    reading.records += records.values()


def _picture(image: dict[str, Any]) -> Record:
    size = (number(image["width"]), number(image["height"])) if image.get("width") and image.get("height") else None
    return from_limner(image["limner"], size) if "limner" in image else Record([text(image["file_name"])], size)


def _shapes(entry: dict[str, Any], category: dict[str, Any], reading: Reading) -> Iterator[Shape]:
    name, comment = text(category.get("code") or category["name"]), text(entry.get("comment"))
    reading.items.setdefault(name, {"name": text(category["name"])})
    outline, values = entry.get("segmentation"), [number(value) for value in entry.get("keypoints") or ()]
    box = [number(value) for value in entry.get("bbox") or ()]
    if box and (any(box[2:]) or not values):
        x, y, width, height = box
        reading.notes[POLYGONS] += bool(outline)
        yield Shape(Label(name, "box"), x, y, width, height, comment)
    elif outline and isinstance(outline, list):
        corners = [number(value) for polygon in outline for value in polygon]
        reading.notes[POLYGONS] += 1
        yield box_around(Label(name, "box"), corners[0::2], corners[1::2], comment)
    points = [name] if "code" in category else category.get("keypoints") or []
    for index, (x, y, placed) in enumerate(zip(values[0::3], values[1::3], values[2::3], strict=True)):
        if placed:
            label = text(points[index]) if index < len(points) else f"{name} {index + 1}"
            yield Shape(Label(label, "point"), x, y, comment=comment)
