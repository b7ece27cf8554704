"""A variable as groups of a run's drawings, to filter, colour and count by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from drawings.variables import UNKNOWN, in_order, value_label
from limner.figures.map import Colouring
from limner.figures.style import MOST_GROUPS, MUTED, group_colours

MOST_NUMBERS = 12
BANDS = 6


@dataclass(frozen=True)
class Levels:
    """The last group is always that of the unknown values, even when it is empty."""

    tokens: list[str]
    """How an address names each group."""
    labels: list[str]
    codes: np.ndarray
    """Each drawing's group."""
    numbers: np.ndarray | None
    """Each drawing's value, NaN where unknown, if the variable has too many numbers to list."""
    ordered: bool

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.tokens))

    @cached_property
    def merged(self) -> tuple[np.ndarray, list[str]]:
        """Figures merge the rarest of very many groups. This gives each known group's place, and the places' names."""
        known = len(self.tokens) - 1
        if known <= MOST_GROUPS:
            return np.arange(known), self.labels[:-1]
        kept = np.sort(np.argsort(-self.sizes[:-1], kind="stable")[: MOST_GROUPS - 1])
        places = np.full(known, len(kept))
        places[kept] = np.arange(len(kept))
        return places, [*(self.labels[code] for code in kept), f"{known - len(kept):,} other values"]

    @property
    def colours(self) -> list[str]:
        return group_colours(len(self.merged[1]), ordered=self.ordered)

    def colouring(self, title: str) -> Colouring:
        """Unknown values are grey crosses, so that they are never read as the end of a scale."""
        places, names = self.merged
        unknown = int(self.sizes[-1] > 0)
        return Colouring(
            title,
            np.append(places, len(names))[self.codes],
            names + [UNKNOWN] * unknown,
            self.colours + [MUTED] * unknown,
            ["circle"] * len(names) + ["x"] * unknown,
        )

    def counts(self, among: np.ndarray) -> list[int]:
        return np.bincount(self.codes[among], minlength=len(self.tokens)).tolist()


def levels_of(key: str, values: Sequence[Any], spell: Callable[[Any], str] | None = None) -> Levels:
    known = in_order(key, set(values) - {None, UNKNOWN})
    numeric = bool(known) and not isinstance(known[0], str)
    numbers = np.array(values, float) if numeric and len(known) > MOST_NUMBERS else None
    spell = spell or partial(value_label, key)
    groups = [[value] for value in known] if numbers is None else _bands(known, numbers)
    code_of = {value: code for code, group in enumerate(groups) for value in group}
    ends = [group if len(group) == 1 else [group[0], group[-1]] for group in groups]
    return Levels(
        tokens=[*("..".join(map(str, pair)) for pair in ends), UNKNOWN],
        labels=[*(" to ".join(map(spell, pair)) for pair in ends), UNKNOWN],
        codes=np.array([code_of.get(value, len(groups)) for value in values], np.int32),
        numbers=numbers,
        ordered=numeric or key == "age_group",
    )


def _bands(known: list[float], numbers: np.ndarray) -> list[list[float]]:
    """Runs of neighbouring values that hold about as many drawings each."""
    cuts = np.searchsorted(known, np.nanquantile(numbers, np.arange(1, BANDS) / BANDS), side="right").tolist()
    return [known[start:end] for start, end in zip([0, *cuts], [*cuts, len(known)], strict=True) if start < end]
