"""YOLO: a text file for each picture, with boxes, polygons or poses in shares of its size."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

import chardet
import orjson
import yaml

from exchange.formats.yolo import MANIFEST
from exchange.packed import Packed
from exchange.readers.records import (
    POLYGONS,
    SHARES,
    Label,
    Reading,
    Record,
    Shape,
    box_around,
    from_limner,
    number,
    text,
)
from limner.errors import InputError

CLASS_LISTS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels", "labels.txt")
FAR_OUTSIDE = 1.5


@dataclass
class Classes:
    """What the files beside the labels say."""

    names: dict[int, str] = field(default_factory=dict)
    keypoints: tuple[int, int] | None = None
    pictures: dict[str, Record] = field(default_factory=dict)


def describes_classes(name: str) -> bool:
    path = PurePosixPath(name.lower())
    return path.name in (*CLASS_LISTS, MANIFEST) or path.suffix in (".yaml", ".yml")


def read_classes(packed: Packed, reading: Reading) -> Classes:
    classes, codes = Classes(), []
    for name in filter(describes_classes, packed.names):
        data, names = packed.read(name), {}
        if name.lower().endswith(MANIFEST):
            manifest = orjson.loads(data)
            codes = [text(code) for code in manifest["items"]]
            classes.pictures = {entry["file"]: from_limner(entry, SHARES) for entry in manifest["drawings"]}
        elif name.lower().endswith((".yaml", ".yml")):
            settings = yaml.load(decoded(data), yaml.BaseLoader)  # all text, so that a class called “no” stays one
            listed = settings.get("names", [])
            names = {
                int(key): text(value)
                for key, value in (listed.items() if isinstance(listed, dict) else enumerate(listed))
            }
            if "kpt_shape" in settings:
                classes.keypoints = int(settings["kpt_shape"][0]), int(settings["kpt_shape"][1])
        else:
            names = dict(enumerate(map(text, decoded(data).strip().splitlines())))
        if names and classes.names and names != classes.names:
            raise InputError(f"“{name}” lists other classes than a file beside it. Import each set by itself.", "file")
        classes.names = names or classes.names
    for index, code in enumerate(codes):
        reading.items[code] = {"name": classes.names.get(index, code)}
        classes.names[index] = code
    # Limner lists its whole codebook, of which the annotators may have been asked about a part.
    if not codes:
        reading.declared |= {Label(name, "box") for name in classes.names.values() if name}
    return classes


def decoded(data: bytes) -> str:
    return data.decode(chardet.detect(data, prefer_superset=True)["encoding"] or "utf-8", "replace")


def read(name: str, content: str, classes: Classes, reading: Reading) -> None:
    path = PurePosixPath(name).with_suffix("")
    known = classes.pictures.get(path.name)
    record = replace(known) if known else Record(_names(path), SHARES)
    record.shapes = []
    for line, words in enumerate(map(str.split, content.splitlines()), 1):
        try:
            record.shapes += _shapes(words, classes, reading) if words else ()
        except ValueError as error:
            problem = (
                error if isinstance(error, InputError) else "is not a class followed by numbers with decimal points"
            )
            raise InputError(f"Line {line} {problem}.") from error
    reading.records.append(record)


def _names(path: PurePosixPath) -> list[str]:
    """`set/labels/a/1.txt` goes with `set/images/a/1.jpg`, which may have been imported as `a/1.jpg`."""
    if "labels" not in path.parts[:-1]:
        return [str(path)]
    at = path.parts.index("labels")
    return ["/".join((*path.parts[:at], "images", *path.parts[at + 1 :])), "/".join(path.parts[at + 1 :])]


def _shapes(words: list[str], classes: Classes, reading: Reading) -> Iterator[Shape]:
    index, *values = map(number, words)
    if not index.is_integer() or index < 0 or (classes.names and index not in classes.names):
        raise InputError(f"has the class {words[0]}, which the list of classes lacks")
    label = Label(classes.names.get(int(index)) or f"class {index:g}", "box")
    points, step = classes.keypoints or (0, 2)
    places = [values[start : start + step] for start in range(4, 4 + points * step, step)] if values[4:] else []
    if len(values) == 5 and not points:
        reading.notes["Boxes whose confidence was not kept"] += 1
        values.pop()
    if places and len(values) == 4 + points * step:
        yield from (Shape(Label(f"keypoint {n}", "point"), *at[:2]) for n, at in enumerate(places, 1) if at[-1])  # type: ignore[arg-type]
        values = values[:4]
    if len(values) < 4 or len(values) % 2:
        raise InputError("is neither a box nor a polygon. Poses need data.yaml with kpt_shape")
    if max(map(abs, values)) > FAR_OUTSIDE:
        raise InputError("has a value far above 1, where YOLO takes shares of the picture")
    if len(values) == 4:
        x, y, width, height = values
        yield Shape(label, x - width / 2, y - height / 2, width, height)
    else:
        reading.notes[POLYGONS] += 1
        yield box_around(label, values[0::2], values[1::2])
