"""Two runs side by side: how their clusters overlap."""

from typing import Any

import numpy as np

from analysis.explorer.view import View


def overlap(first: View, second: View) -> dict[str, Any]:
    """On the drawings that both runs hold. `table` has a row for each cluster of the first."""
    from sklearn.metrics import adjusted_rand_score

    _, in_first, in_second = np.intersect1d(first.snapshot.ids, second.snapshot.ids, return_indices=True)
    rows, columns = first.labels[in_first], second.labels[in_second]
    table = np.zeros((first.clusters, second.clusters), int)
    np.add.at(table, (rows - 1, columns - 1), 1)
    return {
        "drawings": len(rows),
        "rows": [first.cluster_name(label) for label in range(1, first.clusters + 1)],
        "columns": [second.cluster_name(label) for label in range(1, second.clusters + 1)],
        "table": table.tolist(),
        "adjusted_rand_index": float(adjusted_rand_score(rows, columns)) if len(rows) > 1 else None,
    }
