"""Label Studio's full JSON export. Its coordinates are percentages of the picture."""

import math
import re
from collections import defaultdict
from typing import Any
from urllib.parse import unquote

from drawings.metadata.matching import EXTENSION
from exchange.readers.records import POLYGONS, SHARES, Label, Reading, Record, Shape, box_around, number, text

UPLOADED = re.compile(r"^.*/upload/\d+/(?:[0-9a-f]{8}-)?")
REGIONS = ("rectangle", "keypoint", "polygon", "ellipse")


def read(tasks: list[dict[str, Any]], reading: Reading) -> None:
    for task in tasks:
        names = _names(task["data"])
        done = [annotation for annotation in task["annotations"] if not annotation.get("was_cancelled")]
        unfinished = len(task["annotations"]) - len(done) + len(task.get("drafts") or ())
        reading.notes["Drafts and skipped annotations left out"] += unfinished
        reading.notes["Predictions left out"] += len(task.get("predictions") or ())
        reading.notes["Tasks with no annotation"] += not done
        reading.records += [_record(names, annotation, reading) for annotation in done]


def _names(data: dict[str, Any]) -> list[str]:
    addresses = [
        unquote(value.rpartition("?d=")[2].partition("?")[0]) for value in data.values() if isinstance(value, str)
    ]
    address = next(filter(EXTENSION.search, addresses), None) or text(data.get("image")) or "(a task with no image)"
    return [text(UPLOADED.sub("", address)), text(address)]


def _record(names: list[str], annotation: dict[str, Any], reading: Reading) -> Record:
    author = annotation.get("completed_by")
    author = author.get("email") or author.get("id") if isinstance(author, dict) else author
    record = Record(names, SHARES, annotator=f"Label Studio user {author}" if isinstance(author, int) else text(author))
    record.counted, record.extras = bool(annotation.get("ground_truth")), {"seconds": annotation.get("lead_time")}
    # A region and its labels can be separate results that share an id.
    parts = defaultdict(list)
    for index, result in enumerate(annotation["result"]):
        parts[result.get("id", index)].append(result)
    shapes, answers = [], {}
    for results in parts.values():
        region = next((result for result in results if result["type"].removesuffix("labels") in REGIONS), None)
        if region:
            if region.get("original_width") and region.get("original_height"):
                record.size = number(region["original_width"]), number(region["original_height"])
            shapes += _shapes(region, results, reading)
        for result in results:
            if not region and (answer := _answer(result)):
                answers[Label(text(result["from_name"]), answer[0])] = answer[1]
            elif not region or result["type"].removesuffix("labels") not in (*REGIONS, ""):
                reading.notes[f"Results of the type “{text(result['type']):.40}” left out"] += 1
    width, height = record.size or SHARES
    record.shapes = [
        shape._replace(x=shape.x * width, y=shape.y * height, width=shape.width * width, height=shape.height * height)
        for shape in shapes
    ]
    record.answers = answers or None
    return record


def _shapes(region: dict[str, Any], results: list[dict[str, Any]], reading: Reading) -> list[Shape]:
    """One for each of the region's labels, in shares of the picture."""
    value, kind = region["value"], region["type"].removesuffix("labels")
    given = (
        label
        for result in results
        if result["type"].endswith("labels")
        for label in result["value"].get(result["type"]) or ()
    )
    labels = [text(label) for label in given] or [text(region["from_name"])]
    if kind == "keypoint":
        return [Shape(Label(label, "point"), number(value["x"]) / 100, number(value["y"]) / 100) for label in labels]
    aspect = number(region.get("original_width") or 1) / number(region.get("original_height") or 1)
    xs, ys = zip(*_outline(kind, value, aspect), strict=True)
    reading.notes[POLYGONS] += kind != "rectangle" or bool(value.get("rotation"))
    return [box_around(Label(label, "box"), [x / 100 for x in xs], [y / 100 for y in ys]) for label in labels]


def _outline(kind: str, value: dict[str, Any], aspect: float) -> list[tuple[float, float]]:
    """A rectangle turns clockwise about its first corner, and an ellipse about its centre, both in pixels."""
    if kind == "polygon":
        return [(number(x), number(y)) for x, y in value["points"]]
    x, y, angle = number(value["x"]), number(value["y"]), math.radians(number(value.get("rotation") or 0))
    cos, sin = math.cos(angle), math.sin(angle)
    if kind == "ellipse":
        across, down = number(value["radiusX"]), number(value["radiusY"])
        across, down = math.hypot(across * cos, down * sin / aspect), math.hypot(across * sin * aspect, down * cos)
        return [(x - across, y - down), (x + across, y + down)]
    corners = [(across, down) for across in (0, number(value["width"])) for down in (0, number(value["height"]))]
    return [
        (x + across * cos - down * sin / aspect, y + across * sin * aspect + down * cos) for across, down in corners
    ]


def _answer(result: dict[str, Any]) -> tuple[str, Any] | None:
    value = result.get("value", {})
    if result["type"] == "choices" and len(value["choices"]) == 1:
        return "choice", text(value["choices"][0])
    if result["type"] == "rating":
        return "rating", int(number(value["rating"]))
    return ("text", "\n".join(map(text, value["text"]))) if result["type"] == "textarea" else None
