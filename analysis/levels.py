"""A variable as groups of a run's drawings, to filter, colour and count by."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from drawings.variables import UNKNOWN, in_order, value_label

MOST_NUMBERS = 12
BANDS = 6


@dataclass(frozen=True)
class Levels:
    """The last group is always that of the unknown values, even when it is empty."""

    tokens: list[str]
    """How an address names each group."""
    labels: list[str]
    values: list[list[Any]]
    """The variable's values in each group: one, or several for a band of numbers."""
    codes: np.ndarray
    """Each drawing's group."""
    numbers: np.ndarray | None
    """Each drawing's value, NaN where unknown, if the variable has too many numbers to list."""

    def counts(self, among: np.ndarray) -> list[int]:
        return np.bincount(self.codes[among], minlength=len(self.tokens)).tolist()


def levels_of(key: str, values: Sequence[Any]) -> Levels:
    known = in_order(key, set(values) - {None, UNKNOWN})
    banded = len(known) > MOST_NUMBERS and not isinstance(known[0], str)
    numbers = np.array(values, float) if banded else None
    groups = [[value] for value in known] if numbers is None else _bands(known, numbers)
    code_of = {value: code for code, group in enumerate(groups) for value in group}
    ends = [group if len(group) == 1 else [group[0], group[-1]] for group in groups]
    return Levels(
        tokens=[*("..".join(map(str, pair)) for pair in ends), UNKNOWN],
        labels=[*(" to ".join(value_label(key, value) for value in pair) for pair in ends), UNKNOWN],
        values=[*groups, [UNKNOWN]],
        codes=np.array([code_of.get(value, len(groups)) for value in values], np.int32),
        numbers=numbers,
    )


def _bands(known: list[float], numbers: np.ndarray) -> list[list[float]]:
    """Runs of neighbouring values that hold about as many drawings each."""
    cuts = np.searchsorted(known, np.nanquantile(numbers, np.arange(1, BANDS) / BANDS), side="right").tolist()
    return [known[start:end] for start, end in zip([0, *cuts], [*cuts, len(known)], strict=True) if start < end]
