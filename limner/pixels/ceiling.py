"""The paper's surface where little of it is bare, as the ceiling of the picture's levels.

Crayon only takes light away, and most crayons let one channel through: a blue sky is as blue as the paper under it. So
all over a crowded drawing, some channel rises to the paper's level and no higher. A painting has no such ceiling.
"""

import numpy as np

from limner.pixels.cells import BENDING_PENALTY, Cells, Floats, quadratic_terms

BLOCKS_ALONG = 16
TOUCHING = 0.0125


def ceiling(cells: Cells) -> tuple[Floats, float]:
    """A quadratic lying on the highest levels, offset for each channel, and the share of the page that touches it."""
    terms = quadratic_terms(*cells.roughness.shape)
    levels, block_terms = _blocks(cells.levels), _blocks(terms)
    count = levels.shape[1]
    peaks = levels.max(axis=2).ravel()
    at_peaks = block_terms[:, np.arange(count), levels.argmax(axis=2)].reshape(len(terms), -1)
    design = np.vstack([np.eye(3).repeat(count, axis=1), at_peaks])
    penalty = np.diag([1e-9, 1e-9, 1e-9, *BENDING_PENALTY])
    weights = np.ones_like(peaks)
    # Peaks under the surface count for less and less, so it rises until it rests on the highest.
    for tolerance in np.geomspace(0.15, 0.004, 16):
        weighted = design * (weights / weights.sum())
        fit = np.linalg.solve(weighted @ design.T + penalty, weighted @ peaks)
        excess = peaks - fit @ design
        weights = 1 / (1 + (excess.clip(max=0) / tolerance) ** 2) ** 2
    touching = abs(excess.reshape(3, count).max(axis=0)) < TOUCHING
    return (fit[:3, None, None] + np.tensordot(fit[3:], terms, 1)).astype(np.float32), float(touching.mean())


def _blocks(planes: np.ndarray) -> np.ndarray:
    """From (plane, row, column) to (plane, block, cell of the block), leaving out what is over at the far edges."""
    count, *shape = planes.shape
    side = int(np.clip(round(max(shape) / BLOCKS_ALONG), 1, min(shape)))
    rows, columns = (length // side for length in shape)
    whole = planes[:, : rows * side, : columns * side].reshape(count, rows, side, columns, side)
    return whole.transpose(0, 1, 3, 2, 4).reshape(count, rows * columns, side * side)
