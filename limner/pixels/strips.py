"""Reading an image strip by strip, and dividing it by its paper on the way."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

STRIP_PIXELS = 2**17
"""A strip, and all that is made from it, fits in the processor's cache."""
MOST_ROWS = 2**10
BANDS = 128
"""The paper's surface is taken to be constant down a band of rows. A page has at least this many."""


def strips(image: Image.Image, white: Image.Image | None) -> Iterator[tuple[slice, NDArray[np.uint8]]]:
    """The rows and the pixels of each strip, divided by `white`.

    A pixel is four bytes, of which the last is unused. A strip's array is good only until the next is asked for.
    """
    width, height = image.size
    band = max(1, min(height // BANDS, STRIP_PIXELS // width, MOST_ROWS))
    rows = band * max(1, min(STRIP_PIXELS // width, MOST_ROWS) // band)
    if white:
        stretched = white.resize((width, -(-height // band)), Image.Resampling.BILINEAR)
        papers = np.frombuffer(stretched.tobytes("raw", "RGBX"), np.uint8).reshape(stretched.height, 1, -1)
    # Pillow writes straight into the array through this window. `crop` and `tobytes` would copy three times.
    bands = np.empty((rows // band, band, width * 4), np.uint8)
    window = Image.frombuffer("RGBX", (width, rows), bands, "raw", "RGBX", 0, 1)
    image.load()
    for top in range(0, height, rows):
        window.im.paste(image.im, (0, -top, width, height - top))
        count = min(rows, height - top)
        pixels = bands[: -(-count // band)]
        if white:
            pixels = _divided(pixels, papers[top // band :][: len(pixels)])
        yield slice(top, top + count), pixels.reshape(-1, width, 4)[:count]


def evened(image: Image.Image, white: Image.Image | None) -> Image.Image:
    return Image.fromarray(np.concatenate([pixels[..., :3] for _, pixels in strips(image, white)])) if white else image


def _divided(pixels: NDArray[np.uint8], paper: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """255 × pixels / paper. Capping at the paper first keeps the product within 16 bits, which is much faster."""
    scaled = np.minimum(pixels, paper).astype(np.uint16)
    scaled *= (np.float32(65535) / paper.clip(min=1)).astype(np.uint16)
    scaled >>= 8
    return scaled.astype(np.uint8)
