"""What every reader of annotations gives back, whatever the file's format."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

POLYGONS = "Polygons and other outlines that became their boxes"
Size = tuple[float, float]
SHARES: Size = (1, 1)
"""The size of a picture whose coordinates are shares of its width and height."""


class Label(NamedTuple):
    text: str
    kind: str
    """One of the codebook's kinds: box, point, choice, rating or text."""


class Shape(NamedTuple):
    label: Label
    x: float
    y: float
    width: float = 0
    height: float = 0
    comment: str = ""


@dataclass
class Record:
    """One annotator's work on one picture."""

    names: Sequence[str]
    """What the picture may be called, the likeliest first."""
    size: Size | None = None
    """Of the picture that the coordinates refer to. None is the drawing's own."""
    shapes: list[Shape] | None = field(default_factory=list)
    """None when the file has no say about marks."""
    answers: dict[Label, Any] | None = None
    annotator: str = ""
    task: str = ""
    code: str = ""
    sha256: str = ""
    edits: tuple[dict[str, Any], int, int] | None = None
    """When the picture was a cropped or turned one: the edits, and the original's width and height."""
    counted: bool = False
    adjudication: bool = False
    extras: dict[str, Any] = field(default_factory=dict)
    """Any of `comment`, `flagged` and `seconds`."""


@dataclass
class Reading:
    formats: set[str] = field(default_factory=set)
    records: list[Record] = field(default_factory=list)
    items: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What the file says about a label: any of `name`, `parent` and `options`."""
    declared: set[Label] = field(default_factory=set)
    """Labels that were looked for on every picture, whether or not any has them."""
    notes: Counter[str] = field(default_factory=Counter)
    """What was changed or left out, counted."""
    problems: list[str] = field(default_factory=list)
    """Files and pictures that cannot be imported, each with the reason."""


def number(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(result := float(value)):
        raise ValueError("not a finite number")
    return result


def text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise TypeError("not text")
    return "" if value is None else str(value).replace("\0", "").encode(errors="replace").decode().strip()


def plain(text: str) -> str:
    """Without the differences that nobody means: letter case, and how accents are stored."""
    return unicodedata.normalize("NFC", text).casefold()


def box_around(label: Label, xs: Sequence[float], ys: Sequence[float], comment: str = "") -> Shape:
    return Shape(label, min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys), comment)


def from_limner(identity: dict[str, Any], size: Size | None) -> Record:
    """A record for a picture as Limner's COCO and YOLO describe it."""
    original = int(identity["image_width"]), int(identity["image_height"])
    code, sha256 = text(identity["code"]), text(identity["sha256"])
    return Record([text(identity["drawing"])], size, code=code, sha256=sha256, edits=(identity["edits"], *original))
