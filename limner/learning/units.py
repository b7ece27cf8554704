"""Which drawings must stay on one side of every split: those of one child, class or school."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from limner.statistics.columns import is_known
from limner.statistics.nesting import LEVEL_NAMES, MOST_DRAWINGS_PER_CHILD, Nesting, level_named
from limner.tables import fold

_ALSO_TOPICS = ("subject", "kind")


@dataclass(frozen=True, eq=False)
class Units:
    ids: np.ndarray
    """A number for each row, negative where its unit is unknown."""
    level: str
    """The column that they come from."""


def likely_levels(columns: Mapping[str, Sequence[Any]]) -> list[str]:
    """The columns that are named like a child, a class or a school, lowest level first."""

    def is_topic(name: str) -> bool:
        known = list(filter(is_known, columns[name])) if fold(name) in _ALSO_TOPICS else []
        return len(known) > MOST_DRAWINGS_PER_CHILD * len(set(known))

    return [name for level in LEVEL_NAMES for name in columns if level_named(name) == level and not is_topic(name)]


def units_of(columns: Mapping[str, Sequence[Any]], levels: Sequence[str], target: str) -> Units | None:
    """The units of the highest of `levels` that can be split. It holds the lower ones whole.

    A level with a single unit cannot be split, and nor can the target itself or the levels above it.
    """
    for level in reversed(levels[: levels.index(target)] if target in levels else levels):
        if len(set(filter(is_known, columns[level]))) > 1:
            return Units(Nesting.of([columns[level]], countries=columns.get("country")).units, level)
    return None
