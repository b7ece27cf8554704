"""Who is in each cluster, balanced for the size of each group."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Composition:
    """Row k − 1 of each table is cluster k, and the columns follow `groups`."""

    groups: list[Any]
    counts: list[list[int]]
    shares: list[list[float]]
    """Each row sums to 1, or to 0 when no drawing in the cluster has a known value."""
    unknown: list[int]

    @classmethod
    def of_table(cls, groups: list[Any], table: np.ndarray) -> Composition:
        """From counts with a row per cluster, a column per group, and a last column for the unknown."""
        counts = table[:, :-1]
        rates = counts / np.maximum(counts.sum(axis=0), 1)
        totals = rates.sum(axis=1, keepdims=True)
        shares = np.divide(rates, totals, out=np.zeros_like(rates), where=totals > 0)
        return cls(groups, counts.tolist(), shares.tolist(), table[:, -1].tolist())


def balanced_composition(labels: Iterable[int], groups: Iterable[Hashable], clusters: int = 0) -> Composition:
    """Each cluster's make-up if all groups were the same size: (n_kg / N_g) / Σ_h (n_kh / N_h).

    `labels` count from 1. A group of None, NaN or "" is unknown, and is counted apart. Give `clusters` to get a row
    for each even when the last ones have no drawing here.
    """
    rows = np.fromiter(labels, int) - 1
    values = [None if _is_unknown(group) else group for group in groups]
    if len(values) != len(rows):
        raise ValueError(f"There are {len(rows)} labels and {len(values)} group values.")
    known: list[Any] = sorted(set(values) - {None}, key=lambda group: (isinstance(group, str), group))
    column = {group: index for index, group in enumerate([*known, None])}
    table = np.zeros((max(clusters, rows.max(initial=-1) + 1), len(column)), int)
    np.add.at(table, (rows, np.array([column[value] for value in values], int)), 1)
    return Composition.of_table(known, table)


def _is_unknown(value: Hashable) -> bool:
    # NaN differs from itself, and pandas' NA answers any comparison with NA.
    return value is None or (isinstance(value, str) and not value) or str(value == value) != "True"
