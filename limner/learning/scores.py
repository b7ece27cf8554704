"""Shares of right answers, with intervals that allow for drawings of one unit being alike."""

from typing import NamedTuple

import numpy as np

from limner.statistics.proportions import wilson


class Score(NamedTuple):
    """A share from 0 to 1, and its 95% interval."""

    value: float
    low: float
    high: float

    def named(self, name: str) -> dict[str, float | list[float]]:
        return {name: self.value, f"{name}_interval": [self.low, self.high]}


def accuracy(right: np.ndarray, groups: np.ndarray, classes: np.ndarray | None = None) -> Score:
    """The mean of `right`, or with `classes` the mean of its means in each class.

    The interval is Wilson's, at the sample size that matches the cluster-robust variance, with a t quantile
    (Korn and Graubard's adjustment).
    """
    from scipy.special import stdtrit

    _, stratum, sizes = np.unique(np.zeros(len(right)) if classes is None else classes, False, True, True)
    _, unit = np.unique(groups, return_inverse=True)
    weights = 1 / (len(sizes) * sizes[stratum])
    means = np.bincount(stratum, right) / sizes
    value, units = float(means.mean()), unit.max() + 1
    if units < 2:
        return Score(value, 0, 1)
    variance = units / (units - 1) * np.square(np.bincount(unit, weights * (right - means[stratum]))).sum()
    equal_units = 1 / np.square(np.bincount(unit, weights)).sum()
    size = min(value * (1 - value) / variance, 1 / np.square(weights).sum()) if variance > 1e-12 else equal_units
    return Score(value, *wilson(value, size, stdtrit(max(equal_units - 1, 1), 0.975)))
