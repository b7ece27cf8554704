"""Agreement beyond chance.

Each function takes `ratings` of shape (drawings, raters), with NaN where a rater gave none and categories coded as
numbers. Drawings with fewer than two ratings are left out. `units` names each drawing's child, class or school, for
an interval that respects the nesting.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from limner.agreement.intervals import Estimate, Units, jackknife

Formula = tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]
"""Sums for each unit, and the function that turns a row of sums into the coefficient."""


def cohen_kappa(ratings: ArrayLike, *, units: ArrayLike | None = None) -> Estimate:
    """Cohen's unweighted κ for two raters: chance agreement comes from each rater's own use of the categories."""
    if np.shape(ratings)[1] != 2:
        raise ValueError("Cohen's κ is for two raters.")
    return _estimate(_cohen, ratings, units)


def fleiss_kappa(ratings: ArrayLike, *, units: ArrayLike | None = None) -> Estimate:
    """Fleiss' κ: chance agreement comes from the pooled ratings. Drawings weigh equally, however many rated them."""
    return _estimate(_fleiss, ratings, units)


def krippendorff_alpha(
    ratings: ArrayLike, *, level: Literal["nominal", "ordinal", "interval"] = "nominal", units: ArrayLike | None = None
) -> Estimate:
    """Krippendorff's α: 1 − observed disagreement / expected disagreement."""
    formulas = {"nominal": _nominal_alpha, "ordinal": _ordinal_alpha, "interval": _interval_alpha}
    return _estimate(formulas[level], ratings, units)


def icc(ratings: ArrayLike, *, two_way: bool = True, units: ArrayLike | None = None) -> Estimate:
    """The intraclass correlation of single ratings, for absolute agreement.

    Two-way is Shrout and Fleiss's ICC(2,1), which needs every rater on every drawing. One-way is ICC(1,1), which
    allows different raters, and different numbers of them.
    """
    if two_way and not is_complete(ratings):
        raise ValueError("A two-way ICC needs the same raters on every drawing.")
    return _estimate(_two_way_icc if two_way else _one_way_icc, ratings, units)


def is_complete(ratings: ArrayLike) -> bool:
    return not np.isnan(_comparable(ratings)[0]).any()


def _comparable(ratings: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    table = np.asarray(ratings, dtype=float)
    given = ~np.isnan(table)
    used = given.sum(axis=1) >= 2
    return table[used][:, given[used].any(axis=0)], used


def _estimate(formula: Callable[[np.ndarray, Units], Formula], ratings: ArrayLike, units: ArrayLike | None) -> Estimate:
    table, used = _comparable(ratings)
    if not len(table):
        return Estimate(None, 0, reason="No drawing has two ratings.")
    if len(table) == 1:
        return Estimate(None, 1, reason="Only one drawing has two ratings.")
    if np.nanmin(table) == np.nanmax(table):
        return Estimate(None, len(table), reason="Every rating is the same, so chance alone would agree perfectly.")
    grouped = Units(units, used)
    sums, statistic = formula(table, grouped)
    return jackknife(statistic, sums, grouped)


def _tally(table: np.ndarray) -> np.ndarray:
    """How many raters put each drawing in each category, with the categories in rising order."""
    return np.column_stack([(table == value).sum(axis=1) for value in np.unique(table[~np.isnan(table)])])


def _beyond_chance(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """1 − observed / expected disagreement. Subtracting a unit can leave rounding dust where 0 is meant."""
    return np.where(expected > 1e-10 * expected[0], 1 - observed / expected, np.nan)


def _cohen(table: np.ndarray, units: Units) -> Formula:
    def statistic(sums: np.ndarray) -> np.ndarray:
        n, (first, second) = sums[:, 0], np.hsplit(sums[:, 2:], 2)
        return _beyond_chance(sums[:, 1] / n, 1 - (first * second).sum(axis=1) / n**2)

    first, second, values = table[:, :1], table[:, 1:], np.unique(table)
    return units.sums(np.ones(len(table)), first != second, first == values, second == values), statistic


def _fleiss(table: np.ndarray, units: Units) -> Formula:
    def statistic(sums: np.ndarray) -> np.ndarray:
        n = sums[:, 1:].sum(axis=1)
        return _beyond_chance(sums[:, 0] / n, 1 - (sums[:, 1:] ** 2).sum(axis=1) / n**2)

    tally = _tally(table)
    raters = tally.sum(axis=1)
    return units.sums(_unlike_pairs(tally) / (raters * (raters - 1)), tally / raters[:, None]), statistic


def _unlike_pairs(tally: np.ndarray) -> np.ndarray:
    return tally.sum(axis=1) ** 2 - (tally**2).sum(axis=1)


def _nominal_alpha(table: np.ndarray, units: Units) -> Formula:
    def statistic(sums: np.ndarray) -> np.ndarray:
        return _beyond_chance(sums[:, 0], _unlike_pairs(sums[:, 1:]) / (sums[:, 1:].sum(axis=1) - 1))

    tally = _tally(table)
    return units.sums(_unlike_pairs(tally) / (tally.sum(axis=1) - 1), tally), statistic


def _ordinal_alpha(table: np.ndarray, units: Units) -> Formula:
    """The ordinal distance between two categories is the difference of their mid-ranks."""
    tally = _tally(table)
    size, shared = tally.shape[1], tally / (tally.sum(axis=1, keepdims=True) - 1)

    def statistic(sums: np.ndarray) -> np.ndarray:
        totals, coincidences = sums[:, :size], sums[:, size:].reshape(-1, size, size)
        ranks = totals.cumsum(axis=1) - totals / 2
        distances = (ranks[:, :, None] - ranks[:, None, :]) ** 2
        expected = np.einsum("rc,rk,rck->r", totals, totals, distances) / (totals.sum(axis=1) - 1)
        return _beyond_chance((coincidences * distances).sum(axis=(1, 2)), expected)

    return np.hstack([units.sums(tally), *(units.sums(shared * column[:, None]) for column in tally.T)]), statistic


def _moments(table: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each drawing's number of ratings, their sum and sum of squares about the grand mean, and about their own."""
    centred = table - np.nanmean(table)
    raters = (~np.isnan(table)).sum(axis=1)
    return raters, np.nansum(centred, axis=1), np.nansum(centred**2, axis=1), raters * np.nanvar(table, axis=1)


def _interval_alpha(table: np.ndarray, units: Units) -> Formula:
    def statistic(sums: np.ndarray) -> np.ndarray:
        n, total, squares, observed = sums.T
        return _beyond_chance(observed, (n * squares - total**2) / (n - 1))

    raters, total, squares, within = _moments(table)
    return units.sums(raters, total, squares, within * raters / (raters - 1)), statistic


def _one_way_icc(table: np.ndarray, units: Units) -> Formula:
    def statistic(sums: np.ndarray) -> np.ndarray:
        n, squared_raters, ratings, total, squares, within = sums.T
        mean_between, mean_within = (squares - total**2 / ratings - within) / (n - 1), within / (ratings - n)
        typical = (ratings - squared_raters / ratings) / (n - 1)
        return _beyond_chance(mean_within, mean_within + (mean_between - mean_within) / typical)

    moments = _moments(table)
    return units.sums(np.ones(len(table)), moments[0] ** 2, *moments), statistic


def _two_way_icc(table: np.ndarray, units: Units) -> Formula:
    k = table.shape[1]

    def statistic(sums: np.ndarray) -> np.ndarray:
        n, total, squares, within = sums[:, :4].T
        correction = total**2 / (n * k)
        by_rater = (sums[:, 4:] ** 2).sum(axis=1) / n - correction
        mean_error = (within - by_rater) / ((n - 1) * (k - 1))
        between_drawings = ((squares - correction - within) / (n - 1) - mean_error) / k
        unwanted = mean_error + (by_rater / (k - 1) - mean_error) / n
        return _beyond_chance(unwanted, between_drawings + unwanted)

    return units.sums(np.ones(len(table)), *_moments(table)[1:], table - table.mean()), statistic
