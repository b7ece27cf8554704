"""Which drawings belong together: in one child, and in one unit of the highest level, such as a school."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from limner.statistics.columns import is_known
from limner.tables import fold

MOST_DRAWINGS_PER_CHILD = 6
MOST_MIXED_CHILDREN = 0.1
UNKNOWN = -1
LEVEL_NAMES = {
    "child": "child|pupil|student|participant|subject|subj|kid|enfant|eleve|kind",
    "class": "class|classe|classroom|klasse|teacher",
    "school": "school|site|ecole|schule|escola|escuela|scuola",
}


@dataclass(frozen=True, eq=False)
class Nesting:
    units: np.ndarray
    """Each drawing's unit at the highest level, or `UNKNOWN`."""
    children: np.ndarray
    """Each drawing's child. One whose child is unknown has a number of its own."""
    noun: str = "schools"
    """What the units are called, in the plural."""
    nested: bool = True

    @classmethod
    def independent(cls, count: int) -> Nesting:
        return cls(np.arange(count), np.arange(count), "drawings", nested=False)

    @classmethod
    def of(
        cls,
        levels: Sequence[Sequence[Any]],
        *,
        noun: str = "schools",
        countries: Sequence[Any] | None = None,
        sexes: Sequence[Any] | None = None,
    ) -> Nesting:
        """From each drawing's id at each level, lowest level first.

        An id need only be unique within the level above it, and a highest-level id within its country. The lowest
        level is taken to be the child when its units are small and, by `sexes`, each of one sex.
        """
        units = _numbered(unit_ids(levels[-1], countries))
        paths = zip(units.tolist(), *levels[:-1], strict=True)
        lowest = _numbered(path if path[0] != UNKNOWN and all(map(is_known, path)) else None for path in paths)
        alone = len(units) + np.arange(len(units))
        children = np.where(lowest == UNKNOWN, alone, lowest) if _are_children(lowest, sexes) else alone
        return cls(units, children, noun)

    @property
    def count(self) -> int:
        return len(np.unique(self.units[self.units != UNKNOWN]))

    def take(self, rows: np.ndarray) -> Nesting:
        return replace(self, units=self.units[rows], children=self.children[rows])

    def changes_within_child(self, values: np.ndarray) -> np.ndarray:
        """For each drawing, whether its child has another with a different value."""
        _, first, child = np.unique(self.children, return_index=True, return_inverse=True)
        return np.bincount(child, values != values[first][child])[child] > 0

    def centred_on_child(self, matrix: np.ndarray) -> np.ndarray:
        """Each column, less its child's mean."""
        _, child, sizes = np.unique(self.children, return_inverse=True, return_counts=True)
        means = np.column_stack([np.bincount(child, column) / sizes for column in matrix.T])
        return matrix - means[child]


def level_named(name: str) -> str | None:
    """Which of `LEVEL_NAMES` a column is named like. “School ID” names a school, and “School type” does not."""
    for level, words in LEVEL_NAMES.items():
        if re.fullmatch(f"(id)?({words})s?(id|code|no|nr|number|name)?", fold(name)):
            return level
    return None


def unit_ids(ids: Sequence[Any], countries: Sequence[Any] | None) -> list[Hashable]:
    """School 1 of Japan is not school 1 of Brazil. Without its country, such a school is unknown."""
    seen_in = defaultdict(set)
    pairs = list(zip(ids, [None] * len(ids) if countries is None else countries, strict=True))
    for unit, country in pairs:
        if is_known(unit) and is_known(country):
            seen_in[unit].add(country)
    repeated = {unit for unit, found in seen_in.items() if len(found) > 1}
    return [unit if unit not in repeated else (unit, country) if is_known(country) else None for unit, country in pairs]


def _numbered(ids: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(unit, len(numbers)) if is_known(unit) else UNKNOWN for unit in ids], int)


def _are_children(lowest: np.ndarray, sexes: Sequence[Any] | None) -> bool:
    sizes = np.bincount(lowest[lowest != UNKNOWN])
    if not len(sizes) or np.median(sizes) > MOST_DRAWINGS_PER_CHILD:
        return False
    if sexes is None:
        return True
    seen = {(unit, sex) for unit, sex in zip(lowest.tolist(), sexes, strict=True) if unit != UNKNOWN and is_known(sex)}
    mixed = len(seen) - len({unit for unit, _ in seen})
    return bool(mixed <= MOST_MIXED_CHILDREN * np.count_nonzero(sizes > 1))
