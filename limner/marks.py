"""Features from marks: where the main figure is, and how many of each part a sheet or that figure has.

Which items these use is data (a `Scheme`), so a study of houses works like a study of gods.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from limner.edits import Mark

NONE = "none"
"""The label that is 1 when all the others are 0, so that a drawing with no parts still has a profile."""

# The main figure's box may take in wings or a cloud, and so be far larger than the character box of the same figure.
SAME_FIGURE_OVERLAP = 0.25


@dataclass(frozen=True)
class Scheme:
    """What a codebook's items mean for the analysis, by item code."""

    subjects: Collection[str]
    """Boxes around the main figure, or points inside its character box."""
    characters: Collection[str]
    labels: Mapping[str, str]
    """The label that each counted item counts for."""


class NoMainFigureError(Exception):
    """The message is the reason."""


def main_figure(marks: Sequence[Mark], scheme: Scheme) -> Mark:
    """The one box of a subject item, or failing that the smallest character box around a subject point."""
    subjects = [mark for mark in marks if mark["item"] in scheme.subjects]
    boxes = [mark for mark in subjects if "width" in mark]
    if not subjects:
        raise NoMainFigureError("no main figure marked")
    if not boxes:
        characters = _characters(marks, scheme)
        around = [_smallest_around(point, characters) for point in subjects]
        boxes = list({id(box): box for box in around if box}.values())
        if len(boxes) < 2 and None in around:
            raise NoMainFigureError("a main figure’s point lies in no character box")
    if len(boxes) > 1:
        raise NoMainFigureError("several main figures marked")
    return boxes[0]


def position(box: Mark, width: int, height: int) -> dict[str, float]:
    """The box's centre and area, as shares of a page of this size."""
    x, y = _centre(box)
    return {"position_x": x / width, "position_y": y / height, "position_area": _area(box) / (width * height)}


def count_parts(marks: Sequence[Mark], scheme: Scheme) -> dict[str, int]:
    counts = dict.fromkeys(scheme.labels.values(), 0)
    for mark in marks:
        if label := scheme.labels.get(mark["item"]):
            counts[label] += 1
    return {**counts, NONE: int(not any(counts.values()))}


def marks_of(figure: Mark, marks: Sequence[Mark], scheme: Scheme) -> list[Mark]:
    """The marks whose centre is in the figure's box and in no smaller box of another character."""
    characters = _characters(marks, scheme)
    own = character_box_of(figure, characters, marks, scheme)
    boxes = [own or figure, *(box for box in characters if box is not own)]
    return [mark for mark in marks if _holds(figure, mark) and (_smallest_around(mark, boxes) or boxes[0]) is boxes[0]]


def character_box_of(figure: Mark, characters: list[Mark], marks: Sequence[Mark], scheme: Scheme) -> Mark | None:
    """The figure may have been boxed twice: once as the main figure, and once as a character."""
    if any(box is figure for box in characters):
        return figure
    for mark in marks:
        if mark["item"] in scheme.subjects and "width" not in mark and _holds(figure, mark):
            return _smallest_around(mark, characters)
    best = max(characters, key=lambda box: overlap(box, figure), default=None)
    return best if best and overlap(best, figure) >= SAME_FIGURE_OVERLAP else None


def overlap(first: Mark, second: Mark) -> float:
    """Intersection over union of two boxes."""
    shared = 1.0
    for start, length in (("x", "width"), ("y", "height")):
        end = min(first[start] + first[length], second[start] + second[length])
        shared *= max(end - max(first[start], second[start]), 0)
    return shared / (_area(first) + _area(second) - shared) if shared else 0


def _characters(marks: Sequence[Mark], scheme: Scheme) -> list[Mark]:
    return [mark for mark in marks if mark["item"] in scheme.characters and "width" in mark]


def _smallest_around(mark: Mark, boxes: Sequence[Mark]) -> Mark | None:
    return min((box for box in boxes if _holds(box, mark)), key=_area, default=None)


def _holds(box: Mark, mark: Mark) -> bool:
    x, y = _centre(mark)
    return 0 <= x - box["x"] <= box["width"] and 0 <= y - box["y"] <= box["height"]


def _centre(mark: Mark) -> tuple[float, float]:
    return mark["x"] + mark.get("width", 0) / 2, mark["y"] + mark.get("height", 0) / 2


def _area(box: Mark) -> float:
    return box["width"] * box["height"]
