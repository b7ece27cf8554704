"""YOLO's detection format, which holds boxes only."""

from collections import Counter
from collections.abc import Iterator

import orjson

from exchange.formats.pictures import FRAME, file_stems, image_entries, placed_marks, readme
from exchange.formats.streams import Entry, json_chunks, zip_chunks
from exchange.selection import Picture, Selection
from limner.edits import Mark

MANIFEST = "limner.json"


def write_zip(selection: Selection) -> Iterator[bytes]:
    return zip_chunks(_entries(selection))


def placed_boxes(selection: Selection) -> Iterator[tuple[Picture, list[Mark]]]:
    for picture, group in placed_marks(selection):
        marks = [mark for _, placed in group for mark in placed]
        boxes = [mark for mark in marks if "width" in mark]
        selection.left_out["Points, which YOLO cannot hold"] += len(marks) - len(boxes)
        yield picture, boxes


def _entries(selection: Selection) -> Iterator[Entry]:
    stems, shown = file_stems(selection.pictures.values()), []
    classes = {
        code: number for number, code in enumerate(c for c, item in selection.items.items() if item.kind == "box")
    }
    for picture, boxes in placed_boxes(selection):
        shown.append(picture)
        size = picture.edits.size
        lines = (_line(classes.setdefault(box["item"], len(classes)), box, *size) for box in boxes)
        yield f"labels/{stems[picture.id]}.txt", ["".join(lines).encode()]

    plain = {code: " ".join(selection.items[code].name.split()) for code in classes}
    uses = Counter(plain.values())
    names = [name if uses[name] == 1 else f"{name} ({code})" for code, name in plain.items()]
    yield "classes.txt", ["".join(f"{name}\n" for name in names).encode()]
    yield "data.yaml", [b"train: images\nval: images\nnames: %b\n" % orjson.dumps(names)]
    drawings = ({"file": stems[picture.id], **picture.identity} for picture in shown)
    yield MANIFEST, json_chunks({"items": list(classes), "drawings": drawings}.items())
    yield from image_entries(selection, [picture.id for picture in shown])
    yield readme(
        selection,
        f"Each line is a class, then a box’s centre, width and height as shares of {FRAME}.",
        "data.yaml names the same images for training and validation. Split them before you measure a model.",
    )


def _line(number: int, box: Mark, width: int, height: int) -> str:
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return f"{number} {x / width:.9f} {y / height:.9f} {box['width'] / width:.9f} {box['height'] / height:.9f}\n"
