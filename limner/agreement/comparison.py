"""Every figure of agreement for a set of items, for all raters and for each pair, gathered drawing by drawing."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from limner.agreement.coefficients import cohen_kappa, fleiss_kappa, icc, is_complete, krippendorff_alpha
from limner.agreement.intervals import Estimate, ratio
from limner.agreement.matching import MAX_DISTANCE, match_marks
from limner.edits import Mark

Pair = tuple[int, int]
MEASURES = {
    "same": "Same answer",
    "cohen_kappa": "Cohen’s κ",
    "fleiss_kappa": "Fleiss’ κ",
    "alpha_nominal": "α, nominal",
    "alpha_ordinal": "α, ordinal",
    "alpha_interval": "α, interval",
    "icc_2_1": "ICC(2,1)",
    "icc_1_1": "ICC(1,1)",
    "matched": "Marks matched",
    "box_overlap": "Box overlap",
    "point_distance": "Point distance",
}


class Rated(NamedTuple):
    """An item that can be compared: a box, a point, a choice or a rating."""

    code: str
    kind: str
    options: Sequence[Any] = ()

    @property
    def is_mark(self) -> bool:
        return self.kind in ("box", "point")


@dataclass(frozen=True)
class Rating:
    marks: Sequence[Mark]
    answers: Mapping[str, Any] = field(default_factory=dict)
    unasked: frozenset[str] = frozenset()
    """Items that this rater was never offered. No mark of them does not mean that none is there."""


class Figure(NamedTuple):
    item: str
    of: str
    """presence, count or place for marks; answer for questions."""
    measure: str
    estimate: Estimate


class Contrast(NamedTuple):
    """Two ratings of one drawing. Each array has a value for each item."""

    marks: np.ndarray
    """How many the two made together. A question that both answered counts as two."""
    matched: np.ndarray
    closeness: np.ndarray
    """Summed over the matched marks."""


class Comparison:
    def __init__(self, items: Sequence[Rated]) -> None:
        self.items = items
        self._places = {item.code: place for place, item in enumerate(items)}
        self._drawings = 0
        # Flat rows of: the drawing's number, then a value or a contrast for each item.
        self._values: dict[int, array] = defaultdict(lambda: array("d"))
        self._contrasts: dict[Pair, array] = defaultdict(lambda: array("d"))

    def add(self, ratings: Mapping[int, Rating], size: tuple[int, int]) -> tuple[float, list[str]]:
        """Take in one drawing's ratings by rater. Returns what `disagreement` would."""
        for rater, rating in ratings.items():
            self._values[rater].extend([self._drawings, *self._values_of(rating)])
        contrasts = self._contrast_all(ratings, size)
        for pair, contrast in contrasts.items():
            self._contrasts[pair].frombytes(np.concatenate([[self._drawings], *contrast]).tobytes())
        self._drawings += 1
        return self._summary(contrasts)

    def disagreement(self, ratings: Mapping[int, Rating], size: tuple[int, int]) -> tuple[float, list[str]]:
        """From 0 for the same ratings to 1 for nothing in common, and the items with an unmatched mark or answer."""
        return self._summary(self._contrast_all(ratings, size))

    def pairs(self) -> dict[Pair, int]:
        """How many drawings each pair of raters shares."""
        return {pair: len(rows) // (1 + 3 * len(self.items)) for pair, rows in sorted(self._contrasts.items())}

    def figures(self, pair: Pair | None = None, *, units: np.ndarray | None = None) -> Iterator[Figure]:
        """For one pair, or for all raters. `units` has a label for each drawing, in the order of adding."""
        count = len(self.items)
        chosen = [pair] if pair else list(self._contrasts)
        if not chosen:
            return
        rows = np.concatenate([np.frombuffer(self._contrasts[each]) for each in chosen]).reshape(-1, 1 + 3 * count)
        drawings, row_drawings = np.unique(rows[:, 0].astype(int), return_inverse=True)
        units = None if units is None else units[drawings]
        values = [np.frombuffer(self._values[rater]).reshape(-1, 1 + count) for rater in pair or sorted(self._values)]
        values = [each[np.isin(each[:, 0], drawings)] for each in values]
        positions = [np.searchsorted(drawings, each[:, 0]) for each in values]
        for place, item in enumerate(self.items):
            table = np.full((len(drawings), len(values)), np.nan)
            for column, (each, position) in enumerate(zip(values, positions, strict=True)):
                table[position, column] = each[:, 1 + place]
            contrast = Contrast(*(np.bincount(row_drawings, rows[:, 1 + part * count + place]) for part in range(3)))
            for of, estimates in _estimates(item, table, contrast, units).items():
                yield from (Figure(item.code, of, measure, estimate) for measure, estimate in estimates.items())

    def _values_of(self, rating: Rating) -> Iterator[float]:
        counts = Counter(mark["item"] for mark in rating.marks)
        for item in self.items:
            if item.is_mark:
                yield math.nan if item.code in rating.unasked else counts[item.code]
            elif (answer := rating.answers.get(item.code)) is None:
                yield math.nan
            else:
                yield answer if item.kind == "rating" else item.options.index(answer)

    def _contrast_all(self, ratings: Mapping[int, Rating], size: tuple[int, int]) -> dict[Pair, Contrast]:
        return {(a, b): self._contrast(ratings[a], ratings[b], size) for a, b in combinations(sorted(ratings), 2)}

    def _contrast(self, first: Rating, second: Rating, size: tuple[int, int]) -> Contrast:
        asked = self._places.keys() - first.unasked - second.unasked
        ours, theirs = ([mark for mark in rating.marks if mark["item"] in asked] for rating in (first, second))
        marks, matched, closeness = ([0.0] * len(self.items) for _ in range(3))
        for mark in ours + theirs:
            marks[self._places[mark["item"]]] += 1
        for match in match_marks(ours, theirs, size):
            place = self._places[ours[match.first]["item"]]
            matched[place] += 2
            closeness[place] += 2 * match.closeness
        for code in first.answers.keys() & second.answers.keys() & asked:
            place, one, other = self._places[code], first.answers[code], second.answers[code]
            item = self.items[place]
            gap = abs(one - other) / np.ptp(item.options) if item.kind == "rating" else one != other
            marks[place], matched[place], closeness[place] = 2, 2 * (one == other), 2 * (1 - gap)
        return Contrast(*np.array([marks, matched, closeness], dtype=float))

    def _summary(self, contrasts: Mapping[Pair, Contrast]) -> tuple[float, list[str]]:
        marks, matched, closeness = np.sum(list(contrasts.values()), axis=0)
        score = 1 - closeness.sum() / marks.sum() if marks.any() else 0
        return round(float(score), 6), [self.items[place].code for place in np.flatnonzero(matched < marks).tolist()]


def _estimates(
    item: Rated, table: np.ndarray, contrast: Contrast, units: np.ndarray | None
) -> dict[str, dict[str, Estimate]]:
    if item.is_mark:
        return {
            "presence": _categorical(np.minimum(table, 1), units),
            "count": _numerical(table, units),
            "place": _places(item, contrast, units),
        }
    answer = _categorical(table, units)
    if item.kind == "rating":
        answer |= {"alpha_ordinal": krippendorff_alpha(table, level="ordinal", units=units)} | _numerical(table, units)
    return {"answer": answer}


def _categorical(table: np.ndarray, units: np.ndarray | None) -> dict[str, Estimate]:
    raters = (~np.isnan(table)).sum(axis=1)
    alike = sum((table == value).sum(axis=1) ** 2 for value in np.unique(table)) - raters
    shares = alike / np.maximum(raters * (raters - 1), 1)
    alpha = krippendorff_alpha(table, units=units)
    return {
        "same": ratio(shares, raters > 1, most=1, units=units) if alpha.n else alpha,
        **({"cohen_kappa": cohen_kappa(table, units=units)} if table.shape[1] == 2 else {}),
        "fleiss_kappa": fleiss_kappa(table, units=units),
        "alpha_nominal": alpha,
    }


def _numerical(table: np.ndarray, units: np.ndarray | None) -> dict[str, Estimate]:
    complete = is_complete(table)
    return {
        "alpha_interval": krippendorff_alpha(table, level="interval", units=units),
        "icc_2_1" if complete else "icc_1_1": icc(table, two_way=complete, units=units),
    }


def _places(item: Rated, contrast: Contrast, units: np.ndarray | None) -> dict[str, Estimate]:
    marks, matched, closeness = contrast
    measure = "box_overlap" if item.kind == "box" else "point_distance"
    if not marks.any():
        return dict.fromkeys(("matched", measure), Estimate(None, 0, reason="Nobody marked this item."))
    if not matched.any():
        fit = Estimate(None, 0, reason="No two marks of this item are close enough to match.")
    elif item.kind == "box":
        fit = ratio(closeness, matched, most=1, units=units)
    else:
        fit = ratio((matched - closeness) * MAX_DISTANCE, matched, most=MAX_DISTANCE, units=units)
    return {"matched": ratio(matched, marks, most=1, units=units), measure: fit}
