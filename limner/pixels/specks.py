"""Telling marks from the specks that dust and a scanner's noise leave."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SPECK = 1 / 50
"""A group of marks that spans less than this share of the long side is a speck: 6 mm on A4."""
GRID_SIDE = 400


def is_blank(marked: NDArray[np.bool_]) -> bool:
    """Whether there are only specks, leaving aside the page's very edge, where a scanner leaves its shadow."""
    cell = max(1, round(max(marked.shape) / GRID_SIDE))
    # Cells bridge the gaps in a faint pencil line. One counts when a hairline crosses half of it.
    cells = np.asarray(Image.fromarray(marked.view(np.uint8) * 255).reduce(cell)) >= 255 // (2 * cell)
    edge = int(min(cells.shape) * SPECK)
    inner = np.zeros_like(cells)
    inner[edge : cells.shape[0] - edge, edge : cells.shape[1] - edge] = True
    return not without_specks(cells & inner).any()


def without_specks(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    from scipy import ndimage

    groups, _ = ndimage.label(marked, np.ones((3, 3)))
    spans = [max(side.stop - side.start for side in box) for box in ndimage.find_objects(groups)]
    kept: NDArray[np.bool_] = (np.array([0, *spans]) >= SPECK * max(marked.shape))[groups]
    return kept
