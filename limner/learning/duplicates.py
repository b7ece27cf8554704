"""Finding drawings that are the same picture, saved, scanned or sized twice, from their pixel features."""

from collections.abc import Iterator

import numpy as np

from limner.blocks import BLOCKS
from limner.complexity import METRICS
from limner.feature_table import FeatureTable
from limner.learning.inputs import matrix_of, quantiles_of, ranks

NEIGHBOUR = 8
SHARE_OF_NEIGHBOUR, SHARE_OF_TYPICAL = 0.55, 0.1
FEWEST_COLUMNS = 10
CELLS_AT_ONCE = 10**7


def duplicate_pairs(table: FeatureTable, rows: np.ndarray) -> np.ndarray:
    """M × 2 places in `rows`. All the table's pixel features are consulted, whichever ones a model uses."""
    pairs = [np.empty((0, 2), int)]
    for columns in _signatures(table):
        matrix = matrix_of(table, columns)[rows]
        known = np.flatnonzero(np.isfinite(matrix).all(axis=1))
        if len(known) < 2:
            continue
        distinct, first, same_as = np.unique(matrix[known], axis=0, return_index=True, return_inverse=True)
        # Where nearly all rows are equal, the features are uninformative, and the drawings no copies.
        if len(distinct) > NEIGHBOUR:
            pairs.append(np.column_stack([known, known[first[same_as]]]))
            if np.count_nonzero(np.ptp(distinct, axis=0)) >= FEWEST_COLUMNS:
                pairs += [known[first[near]] for near in _near(distinct)]
    found = np.vstack(pairs)
    return found[found[:, 0] != found[:, 1]]


def _signatures(table: FeatureTable) -> list[list[str]]:
    def columns(name: str) -> list[str]:
        return [column for column in BLOCKS[name].columns_in(table.columns) if column in table.columns]

    everyday = [name for name, block in BLOCKS.items() if block.measure and not block.on_request]
    signatures = [
        # Hue and saturation are what saving as JPEG changes most.
        [column for column in columns("complexity") if METRICS[column].channel == "value"],
        columns("embedding"),
        [column for name in everyday for column in columns(name)],
    ]
    return [signature for signature in signatures if signature]


def _near(matrix: np.ndarray) -> Iterator[np.ndarray]:
    """Pairs that are far closer than either is to its other neighbours, or than two drawings usually are."""
    points = (ranks(matrix, quantiles_of(matrix)) - 0.5).astype(np.float32)
    lengths = np.square(points).sum(axis=1)
    floor, step = SHARE_OF_TYPICAL**2 * 2 * points.var(axis=0).sum(), max(CELLS_AT_ONCE // len(points), 1)
    # In a small study the eighth neighbour can be of another class, and a whole class would pass for copies.
    nth = min(max(len(points) // 12, 2), NEIGHBOUR)
    for start in range(0, len(points), step):
        squares = lengths[start : start + step, None] + lengths - 2 * points[start : start + step] @ points.T
        reach = SHARE_OF_NEIGHBOUR**2 * np.partition(squares, nth, axis=1)[:, nth]
        yield np.argwhere(squares < np.maximum(reach, floor)[:, None]) + np.array([start, 0])


def joined(units: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each row's group: its unit, merged with every unit that a pair of rows links it to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    names, unit = np.unique(units, return_inverse=True)
    links = coo_array((np.ones(len(pairs)), (unit[pairs[:, 0]], unit[pairs[:, 1]])), shape=(len(names), len(names)))
    return connected_components(links, directed=False)[1][unit]
