"""Which of two raters' marks stand for the same thing, and merging them."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from limner.edits import Mark

MIN_OVERLAP = 0.1
"""Boxes match from this intersection over union."""
MAX_DISTANCE = 0.05
"""Points match within this share of the drawing's diagonal."""


class Match(NamedTuple):
    first: int
    second: int
    closeness: float
    """The boxes' intersection over union; for points, 1 when they coincide and 0 at the limit."""


def match_marks(first: Sequence[Mark], second: Sequence[Mark], size: tuple[int, int]) -> list[Match]:
    """Pair marks of the same item, one to one, so that the total closeness is greatest."""
    from scipy.optimize import linear_sum_assignment

    matches = []
    for boxes in (True, False):
        rows, columns = ([i for i, mark in enumerate(marks) if ("width" in mark) == boxes] for marks in (first, second))
        if not rows or not columns:
            continue
        ours, theirs = [first[i] for i in rows], [second[i] for i in columns]
        closeness = _overlaps(ours, theirs) if boxes else _nearness(ours, theirs, size)
        closeness *= np.array([mark["item"] for mark in ours])[:, None] == np.array([mark["item"] for mark in theirs])
        for row, column in zip(*linear_sum_assignment(closeness, maximize=True), strict=True):
            if closeness[row, column]:
                matches.append(Match(rows[row], columns[column], float(closeness[row, column])))
    return matches


def _overlaps(first: list[Mark], second: list[Mark]) -> np.ndarray:
    ours, theirs = (
        np.array([(mark["x"], mark["y"], mark["x"] + mark["width"], mark["y"] + mark["height"]) for mark in marks])
        for marks in (first, second)
    )
    sides = np.minimum(ours[:, None, 2:], theirs[:, 2:]) - np.maximum(ours[:, None, :2], theirs[:, :2])
    common = sides.clip(0).prod(axis=2)
    our_areas, their_areas = ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (ours, theirs))
    overlap = common / np.maximum(our_areas[:, None] + their_areas - common, np.finfo(float).tiny)
    return np.where(overlap >= MIN_OVERLAP, overlap, 0)


def _nearness(first: list[Mark], second: list[Mark], size: tuple[int, int]) -> np.ndarray:
    ours, theirs = (np.array([complex(mark["x"], mark["y"]) for mark in marks]) for marks in (first, second))
    return (1 - np.abs(ours[:, None] - theirs) / (MAX_DISTANCE * math.hypot(*size))).clip(0)


def merge_marks(ratings: Sequence[Sequence[Mark]], size: tuple[int, int]) -> list[Mark]:
    """Matched marks are averaged. A mark is kept when at least half of the raters made it."""
    groups: list[list[Mark]] = []
    for marks in ratings:
        matches = match_marks([_average(group) for group in groups], marks, size)
        for match in matches:
            groups[match.first].append(marks[match.second])
        matched = {match.second for match in matches}
        groups += [[mark] for index, mark in enumerate(marks) if index not in matched]
    return [_average(group) for group in groups if 2 * len(group) >= len(ratings)]


def _average(marks: list[Mark]) -> Mark:
    place: Mark = {
        name: fmean(mark[name] for mark in marks) for name in ("x", "y", "width", "height") if name in marks[0]
    }
    comment = next((mark["comment"] for mark in marks if "comment" in mark), None)
    return {"item": marks[0]["item"], **place, **({"comment": comment} if comment else {})}
