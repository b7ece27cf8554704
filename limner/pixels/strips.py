"""Reading an image strip by strip, and dividing it by its paper on the way."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

STRIP_PIXELS = 2**16 - 1
"""A strip, and all that is made from it, fits in the processor's cache."""
BANDS = 128
"""The paper's surface is taken to be constant down a band of rows. A page has at least this many."""


def strips(image: Image.Image, white: Image.Image | None) -> Iterator[tuple[slice, NDArray[np.uint8]]]:
    """The rows and the pixels of each strip, divided by `white`. A pixel is four bytes, of which the last is unused."""
    width, height = image.size
    band = max(1, min(height // BANDS, STRIP_PIXELS // width))
    rows = band * max(1, STRIP_PIXELS // (width * band))
    if white:
        papers = _bytes(white.resize((width, -(-height // band)), Image.Resampling.BILINEAR))[:, None]
    for top in range(0, height, rows):
        count = min(rows, height - top)
        bands = -(-count // band)
        pixels = _bytes(image.crop((0, top, width, top + bands * band)))
        if white:
            pixels = _divided(pixels.reshape(bands, band, -1), papers[top // band :][:bands])
        yield slice(top, top + count), pixels.reshape(-1, width, 4)[:count]


def evened(image: Image.Image, white: Image.Image | None) -> Image.Image:
    return Image.fromarray(np.concatenate([pixels[..., :3] for _, pixels in strips(image, white)])) if white else image


def _bytes(image: Image.Image) -> NDArray[np.uint8]:
    return np.frombuffer(image.tobytes("raw", "RGBX"), np.uint8).reshape(image.height, -1)


def _divided(pixels: NDArray[np.uint8], paper: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """255 × pixels / paper. Capping at the paper first keeps the product within 16 bits, which is much faster."""
    scaled = np.minimum(pixels, paper).astype(np.uint16)
    scaled *= (np.float32(65535) / paper.clip(min=1)).astype(np.uint16)
    scaled >>= 8
    return scaled.astype(np.uint8)
