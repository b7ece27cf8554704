"""All that a pixel contributes, as one 16-bit code looked up by its RGB value.

The low byte is the grey level that entropy counts. The high byte is the colour's place in `COLOURS`, from 1, plus 128
for a marked pixel. So no code is 0, which stands for a value not met yet: filling all 2²⁴ entries would take seconds in
every process, and drawings use few of them.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from limner.pixels.palette import REFERENCES
from limner.recipes import Recipe

Codes = NDArray[np.uint16]
LIGHTEST_MARK = 242
"""The last level at which V < 0.95."""
MARKED = 0x8000
BARE_PAPER = len(REFERENCES) << 8 | 255

_REFERENCES = np.array([rgb for shades in REFERENCES.values() for rgb in shades], np.float32)
_PLACES = np.repeat(np.arange(1, len(REFERENCES) + 1), [len(shades) for shades in REFERENCES.values()])


class Tally:
    """Running counts of a page's codes: by grey level, by colour, and of marked pixels by row and by column."""

    def __init__(self, width: int, height: int) -> None:
        self.per_row, self.per_column = np.zeros(height, np.int64), np.zeros(width, np.int64)
        self._bytes = np.zeros(512, np.int64)

    @classmethod
    def of_bare_paper(cls, width: int, height: int) -> "Tally":
        tally = cls(width, height)
        tally._bytes[[BARE_PAPER & 255, 256 + (BARE_PAPER >> 8)]] = width * height
        return tally

    @property
    def greys(self) -> NDArray[np.int64]:
        return self._bytes[:256]

    @property
    def colours(self) -> NDArray[np.int64]:
        return self._bytes[256:].reshape(2, 128).sum(axis=0)[1 : len(REFERENCES) + 1]

    @property
    def coverage(self) -> float:
        return int(self.per_row.sum()) / (self.per_row.size * self.per_column.size)

    def add(self, rows: slice, codes: Codes) -> None:
        """Count a strip, which has fewer than 65,536 rows."""
        self._bytes += Image.frombytes("LA", codes.shape[::-1], codes.data).histogram()
        marked = codes >> 15
        self.per_column += marked.sum(axis=0, dtype=np.uint16)
        self.per_row[rows] = marked.sum(axis=1, dtype=np.uint32)


def look_up(pixels: NDArray[np.uint8], recipe: Recipe, out: Codes) -> None:
    """Write the codes of `pixels`, of shape (rows, columns, 4) with the fourth byte unused, to `out`."""
    table = _table(recipe)
    values = (pixels.view("<u4")[..., 0] & 0xFFFFFF).astype(np.intp)
    table.take(values, out=out, mode="wrap")  # The default mode copies `out` in order to check the bounds.
    if out.min() == 0:
        unmet = out == 0
        values = values[unmet]
        ordered = np.sort(values)
        distinct = ordered[np.diff(ordered, prepend=-1) > 0]
        table[distinct] = _encode(distinct, recipe)
        out[unmet] = table[values]


def colours_of(codes: Codes) -> NDArray[np.uint8]:
    """Each pixel's index in `COLOURS`."""
    return ((codes >> 8).astype(np.uint8) & 0x7F) - 1


@cache
def _table(recipe: Recipe) -> Codes:
    return np.zeros(2**24, np.uint16)


def _encode(values: NDArray[np.intp], recipe: Recipe) -> Codes:
    red, green, blue = rgb = np.array([values & 255, values >> 8 & 255, values >> 16], np.int32)
    # Squared distance, less the pixel's own square. Every term is a whole number under 2²⁴, so float32 is exact.
    distances = rgb.T.astype(np.float32) @ (-2 * _REFERENCES.T)
    distances += (_REFERENCES**2).sum(axis=1)
    high, low = rgb.max(axis=0), rgb.min(axis=0)
    saturated, dark = 20 * (high - low) > high, high <= LIGHTEST_MARK
    grey = (2125 * red + 7154 * green + 721 * blue + 5000) // 10000
    if recipe == "published":
        marked = saturated & dark
    else:
        marked = saturated | dark
        grey[~marked] = 255
    codes: Codes = (marked * MARKED | _PLACES[distances.argmin(axis=1)] << 8 | grey).astype(np.uint16)
    return codes
