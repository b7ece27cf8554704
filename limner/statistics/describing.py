"""An outcome in each group, with intervals that respect the nesting."""

import numpy as np
from scipy import stats

from limner.statistics.columns import Column, groups_of
from limner.statistics.jackknife import Jackknife
from limner.statistics.nesting import Nesting
from limner.statistics.proportions import wilson
from limner.statistics.results import ALPHA, Group, NoTestError
from limner.statistics.sample import FEWEST_DRAWINGS


def describe(outcome: Column, by: Column, nesting: Nesting) -> list[Group]:
    """By group, or by stretches of a numeric variable that hold about as many drawings. No value may be unknown."""
    groups = []
    for label, rows in groups_of(by):
        values, units = outcome.values[rows], nesting.take(rows)
        low, high = _interval(outcome.take(rows), units)
        groups.append(
            Group(
                label=label,
                at=float(np.median(by.values[rows]) if np.ptp(by.values[rows]) == 0 else by.values[rows].mean()),
                n=len(values),
                units=units.count,
                mean=float(values.mean()),
                low=low,
                high=high,
                sd=float(values.std(ddof=1)) if len(values) > 1 else None,
                quantiles=tuple(np.quantile(values, [0.05, 0.25, 0.5, 0.75, 0.95]).tolist()),
            )
        )
    return groups


def _interval(outcome: Column, nesting: Nesting) -> tuple[float, float] | tuple[None, None]:
    values = outcome.values
    count, mean = len(values), float(values.mean())
    if count < FEWEST_DRAWINGS:
        return None, None
    if not nesting.nested:
        if outcome.scale == "yes-no":
            return wilson(mean, count, stats.norm.isf(ALPHA / 2))
        margin = float(stats.t.isf(ALPHA / 2, count - 1) * stats.sem(values))
        low, high = mean - margin, mean + margin
    else:
        try:
            fit = Jackknife.least_squares(np.ones((count, 1)), values, nesting)
            _, low, high = fit.interval(0)
        except NoTestError:
            return None, None
        if outcome.scale == "yes-no":
            # As many independent drawings as would give this error. With no variation to judge by, one per unit.
            effective = mean * (1 - mean) / max(fit.standard_error(0) ** 2, 1e-300) or nesting.count
            return wilson(mean, min(effective, count), stats.t.isf(ALPHA / 2, fit.degrees_of_freedom([0])))
    return (max(low, 0), min(high, 1)) if outcome.scale == "share" else (low, high)
