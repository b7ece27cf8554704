"""All that a pixel contributes, as one 16-bit code looked up by its RGB value.

The low byte is the grey level that entropy counts. The high byte is the colour's index in `COLOURS`, plus 128 for a
marked pixel.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from limner.blocks import COLOURS
from limner.pixels.palette import REFERENCES
from limner.recipes import Recipe

Codes = NDArray[np.uint16]
LIGHTEST_MARK = 242
"""The last level at which V < 0.95."""
MARKED = 0x8000
BARE_PAPER = COLOURS.index("white") << 8 | 255

_LEVELS = np.arange(256, dtype=np.int32)
_COLOUR_BITS = 4


def look_up(pixels: NDArray[np.uint8], recipe: Recipe, out: Codes) -> None:
    """Write the codes of `pixels`, of shape (rows, columns, 4) with the fourth byte unused, to `out`."""
    values = (pixels.view("<u4")[..., 0] & 0xFFFFFF).astype(np.intp)
    _table(recipe).take(values, out=out, mode="wrap")  # The default mode copies `out` in order to check the bounds.


def colours_of(codes: Codes) -> NDArray[np.uint8]:
    """Each pixel's index in `COLOURS`."""
    return (codes >> 8).astype(np.uint8) & np.uint8(0x7F)


@cache
def _table(recipe: Recipe) -> Codes:
    """The code of every value, made one plane of blue at a time."""
    red, green = _LEVELS, _LEVELS[:, None]
    grey_before_blue = 2125 * red + 7154 * green + 5000
    higher, lower = np.maximum(red, green).astype(np.uint16), np.minimum(red, green).astype(np.uint16)
    table = _nearest_colours()
    for blue, plane in enumerate(table):
        high, low = higher.clip(blue, 255), lower.clip(0, blue)
        saturated, dark = 20 * (high - low) > high, high <= LIGHTEST_MARK
        marked = saturated & dark if recipe == "published" else saturated | dark
        grey = ((grey_before_blue + 721 * blue) // 10000).astype(np.uint16)
        if recipe == "corrected":
            grey[~marked] = 255
        plane <<= 8
        plane |= marked * np.uint16(MARKED) | grey
    return table.ravel()


def _nearest_colours() -> Codes:
    """The index of the nearest reference's colour, by (blue, green, red).

    Every process builds this, so it avoids comparing 2²⁴ values with 117 references each. References that share a blue
    level are compared once, in red and green alone, which leaves 20 or so to compare along blue.
    """
    # With the colour in the low bits of the squared distance, one minimum finds the nearest and settles ties.
    by_blue: dict[int, NDArray[np.int32]] = {}
    for colour, references in enumerate(REFERENCES.values()):
        for red, green, blue in references:
            keys = (_scaled_square(green) + colour)[:, None] + _scaled_square(red)
            by_blue[blue] = np.minimum(by_blue.get(blue, keys), keys)
    planes, along_blue = np.array([*by_blue.values()]), np.array([_scaled_square(blue) for blue in by_blue])
    nearest = np.empty((256, 256, 256), np.uint16)
    for blue in range(256):
        least = planes[0] + along_blue[0, blue]
        for plane, distance in zip(planes[1:], along_blue[1:, blue], strict=True):
            np.minimum(least, plane + distance, out=least)
        nearest[blue] = least & (2**_COLOUR_BITS - 1)
    return nearest


def _scaled_square(level: int) -> NDArray[np.int32]:
    return (_LEVELS - level) ** 2 << _COLOUR_BITS
