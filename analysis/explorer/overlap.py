"""Two runs side by side: how their clusters overlap."""

from math import comb
from typing import Any

import numpy as np

from analysis.explorer.view import View


def overlap(first: View, second: View) -> dict[str, Any]:
    """On the drawings that both runs hold. `table` has a row for each cluster of the first."""
    _, in_first, in_second = np.intersect1d(first.snapshot.ids, second.snapshot.ids, return_indices=True)
    rows, columns = first.labels[in_first], second.labels[in_second]
    table = np.zeros((first.clusters, second.clusters), int)
    np.add.at(table, (rows - 1, columns - 1), 1)
    return {
        "drawings": len(rows),
        "rows": [first.cluster_name(label) for label in range(1, first.clusters + 1)],
        "columns": [second.cluster_name(label) for label in range(1, second.clusters + 1)],
        "table": table.tolist(),
        "adjusted_rand_index": adjusted_rand_index(table) if len(rows) > 1 else None,
    }


def adjusted_rand_index(table: np.ndarray) -> float:
    """Hubert and Arabie's, from a table of counts. Loading scikit-learn for it would hold the server for a second."""
    both, first, second, every = (
        sum(comb(count, 2) for count in np.ravel(counts).tolist())
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    most = every * (first + second) - 2 * first * second
    return 2 * (every * both - first * second) / most if most else 1.0
