"""One thing known about each drawing: an outcome, the variable that it is compared by, or a covariate."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

Scale = Literal["number", "share", "yes-no", "groups"]
Along = Literal["", "x", "y"]
MOST_VALUES = 12
STRETCHES = 6


@dataclass(frozen=True, eq=False)
class Column:
    label: str
    values: np.ndarray
    """Floats, NaN where unknown. Groups are numbered as `levels` are, and yes-no is 1 or 0."""
    scale: Scale = "number"
    levels: tuple[str, ...] = ()
    """The groups' names. The others are compared with the first that is large enough."""
    along: Along = ""
    """The axis of a position on the page, so that a smaller y is not called lower."""

    @classmethod
    def of_numbers(cls, label: str, values: Iterable[float | None], scale: Scale = "number") -> Column:
        return cls(label, np.array(list(values), float), scale)

    @classmethod
    def of_groups(cls, label: str, values: Iterable[Any], order: Sequence[Hashable] | None = None) -> Column:
        """None, NaN and "" are unknown, as is a value that `order` leaves out."""
        cells = list(values)
        order = sorted(set(filter(is_known, cells))) if order is None else order
        number = {level: index for index, level in enumerate(order)}
        return cls(label, np.array([number.get(cell) for cell in cells], float), "groups", tuple(map(str, order)))

    @property
    def known(self) -> np.ndarray:
        return np.isfinite(self.values)

    @property
    def present(self) -> list[int]:
        """The numbers of the groups that have drawings."""
        return np.unique(self.values[self.known]).astype(int).tolist()

    def take(self, rows: np.ndarray) -> Column:
        return replace(self, values=self.values[rows])

    def indicator(self, level: int, label: str) -> Column:
        """Whether each drawing is in that group."""
        return Column(label, np.where(self.known, self.values == level, np.nan), "yes-no")


def groups_of(by: Column) -> list[tuple[str, np.ndarray]]:
    """Each group's name, and which drawings are in it. A number with many values is cut into stretches."""
    if by.levels:
        return [(by.levels[level], by.values == level) for level in by.present]
    edges = np.unique(by.values[by.known])
    if len(edges) > MOST_VALUES:
        edges = np.unique(np.quantile(by.values[by.known], np.arange(STRETCHES) / STRETCHES, method="lower"))
    stretch = np.where(by.known, np.searchsorted(edges, by.values, side="right") - 1, -1)
    stretches = [stretch == index for index in range(len(edges))]
    ends = [(by.values[rows].min(), by.values[rows].max()) for rows in stretches]
    labels = [f"{low:.5g}" if low == high else f"{low:.5g} to {high:.5g}" for low, high in ends]
    return list(zip(labels, stretches, strict=True))


def is_known(value: Any) -> bool:
    return value is not None and value == value and value != ""
