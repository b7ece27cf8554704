"""A picture sampled and cut into small cells, from which its paper is estimated.

Levels are natural logarithms, so that light, which multiplies, adds, and a difference of 0.02 is 2%.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

SAMPLE_SIDE = 384
CELL = 4
BENDING_PENALTY = np.array([1e-4, 1e-4, 1e-3, 1e-3, 1e-3])
"""On each of the `quadratic_terms`. It keeps a fit to one corner of the page from running wild in the others."""


@dataclass(frozen=True)
class Cells:
    samples: Floats
    """Pixel values, of shape (channel, pixel of the cell, row, column)."""
    levels: Floats
    """Logarithms of their means, of shape (channel, row, column)."""
    roughness: Floats
    """Their deviation relative to their mean, of shape (row, column)."""

    @classmethod
    def of(cls, image: Image.Image) -> Cells:
        scale = min(1, SAMPLE_SIDE / max(image.size))
        columns, rows = (max(1, round(side * scale / CELL)) for side in image.size)
        # Sampling, unlike averaging, costs next to nothing and keeps the grain that full-size pixels have.
        sampled = np.asarray(image.resize((columns * CELL, rows * CELL), Image.Resampling.NEAREST))
        samples = sampled.reshape(rows, CELL, columns, CELL, 3).transpose(4, 1, 3, 0, 2)
        samples = samples.reshape(3, CELL**2, rows, columns).astype(np.float32)
        means = samples.mean(axis=1).clip(min=1)
        return cls(samples, np.log(means), samples.std(axis=1).max(axis=0) / means.mean(axis=0))


def could_be_paper(levels: NDArray[np.floating]) -> Mask:
    """Lamps and daylight tint paper between orange and blue. What is green, magenta or very dark is paint."""
    red, green, blue = levels
    return (red - blue > -0.25) & (red - blue < 0.55) & (abs(green - (red + blue) / 2) < 0.1) & (green > np.log(60))


def quadratic_terms(rows: int, columns: int) -> NDArray[np.float64]:
    """x, y, x², xy and y² at each cell, with x and y running from −1 to 1."""
    y, x = np.meshgrid(*((2 * np.arange(side) + 1) / side - 1 for side in (rows, columns)), indexing="ij")
    return np.array([x, y, x * x, x * y, y * y])
