"""Telling marks from the specks that dust and a scanner's noise leave."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SPECK = 1 / 50
"""What spans less than this share of the long side is a speck: 6 mm on A4."""
GRID_SIDE = 400


def is_blank(marked: NDArray[np.bool_]) -> bool:
    """Whether no stroke is longer than a speck, leaving aside the very edge, where a scanner leaves its shadow."""
    cell = max(1, round(max(marked.shape) / GRID_SIDE))
    # Cells bridge the gaps in a faint pencil line. One counts when a hairline crosses more than half of it.
    cells = np.asarray(Image.fromarray(marked.view(np.uint8) * 255).reduce(cell)) > math.ceil(255 / (2 * cell))
    edge, length = int(min(cells.shape) * SPECK), math.ceil(max(cells.shape) * SPECK)
    inner = cells[edge : cells.shape[0] - edge, edge : cells.shape[1] - edge]
    return not (_runs_down(inner, length) or _runs_down(inner.T, length))


def without_specks(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    from scipy import ndimage

    groups, _ = ndimage.label(marked, np.ones((3, 3)))
    spans = [max(side.stop - side.start for side in box) for box in ndimage.find_objects(groups)]
    kept: NDArray[np.bool_] = (np.array([0, *spans]) >= SPECK * max(marked.shape))[groups]
    return kept


def _runs_down(cells: NDArray[np.bool_], length: int) -> bool:
    """Whether some chain of cells goes down `length` rows, by at most one step aside in each."""
    ends = cells = np.pad(cells, ((0, 0), (1, 1)))
    for row in range(1, length):
        above, ends = ends[:-1], cells[row:].copy(order="K")
        ends[:, 1:-1] &= above[:, :-2] | above[:, 1:-1] | above[:, 2:]
    return bool(ends.any())
