"""Confidence intervals by the jackknife, leaving out one unit (a drawing, a child, a school) at a time.

Every figure here is a function of sums over drawings, so leaving a unit out is one subtraction.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

MIN_UNITS = 5
MAX_UNITS = 2_000
"""Beyond this, whole units are dealt into so many groups, which bounds the memory."""


@dataclass(frozen=True)
class Estimate:
    value: float | None
    n: int
    """The drawings behind it."""
    low: float | None = None
    high: float | None = None
    """The ends of the 95% interval."""
    reason: str = ""
    """Why the value, or else its interval, is undefined."""


class Units:
    """The unit of each drawing that `used` selects. With no `units`, each drawing is its own."""

    def __init__(self, units: ArrayLike | None, used: np.ndarray) -> None:
        self.drawings, self.nested = int(used.sum()), units is not None
        if units is not None and np.shape(units) != used.shape:
            raise ValueError("Give one unit for each drawing.")
        numbers = (
            np.arange(self.drawings) if units is None else np.unique(np.asarray(units)[used], return_inverse=True)[1]
        )
        self.index = numbers % MAX_UNITS
        self.count = int(self.index.max(initial=-1)) + 1

    def sums(self, *terms: np.ndarray) -> np.ndarray:
        """Terms of shape (drawings,) or (drawings, k), side by side and added up within each unit."""
        return np.column_stack([np.bincount(self.index, column, self.count) for column in np.column_stack(terms).T])


def jackknife(
    statistic: Callable[[np.ndarray], np.ndarray],
    sums: np.ndarray,
    units: Units,
    *,
    bounds: tuple[float, float] = (-1, 1),
) -> Estimate:
    """`statistic` maps each row of sums to a figure, and is not finite where that is undefined.

    The interval uses Student's t with one degree of freedom fewer than there are units. It is made on a scale that
    stretches the bounds to infinity (Fisher's z, or the logit), so it is lopsided near them.
    """
    from scipy.special import stdtrit

    total, n = sums.sum(axis=0), units.drawings
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = statistic(np.vstack([total, total - sums]))
    value, without = float(figures[0]), figures[1:]
    if not np.isfinite(value):
        return Estimate(None, n, reason="These few ratings give a division by zero.")
    noun = "group" if units.nested else "drawing"
    if units.count < MIN_UNITS:
        return Estimate(value, n, reason=f"An interval needs {MIN_UNITS} {noun}s, and this has {units.count}.")
    if not np.isfinite(without).all():
        return Estimate(value, n, reason=f"No interval: the figure rests on a single {noun}.")
    error = np.sqrt((units.count - 1) * without.var())
    if error < 1e-12:
        return Estimate(value, n, reason=f"No interval: the figure is the same whichever {noun} is left out.")
    return Estimate(value, n, *_ends(value, float(stdtrit(units.count - 1, 0.975) * error), *bounds))


def _ends(value: float, margin: float, least: float, most: float) -> tuple[float, float]:
    from scipy.special import expit, logit

    if not least < value < most:
        return value - margin, min(value + margin, most)
    both = np.array([-margin, margin])
    width = most - least
    share = (value - least) / width
    low, high = least + width * expit(logit(share) + both / (width * share * (1 - share)))
    return float(low), float(high)


def ratio(totals: np.ndarray, counts: np.ndarray, *, most: float, units: ArrayLike | None = None) -> Estimate:
    """Σ totals / Σ counts, over the drawings whose count is not 0. There must be at least one."""
    used = counts > 0
    grouped = Units(units, used)
    sums = grouped.sums(totals[used], counts[used])
    return jackknife(lambda rows: rows[:, 0] / rows[:, 1], sums, grouped, bounds=(0, most))
