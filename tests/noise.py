"""Pictures that resemble no other."""

from io import BytesIO

import numpy as np
from PIL import Image


def noise(number, size=(80, 60)):
    """A PNG of coloured squares. One number gives the same picture at any size."""
    squares = np.random.default_rng(number).integers(0, 256, (6, 8, 3), np.uint8)
    Image.fromarray(squares).resize(size, Image.Resampling.NEAREST).save(file := BytesIO(), "PNG")
    return file.getvalue()
