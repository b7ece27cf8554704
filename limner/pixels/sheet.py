"""One drawing's pixels, read once for all the blocks."""

import numpy as np
from PIL import Image

from limner.blocks import BLOCKS, COLOURS, Values
from limner.pixels.codes import MARKED, look_up
from limner.recipes import DEFAULT_RECIPE, Recipe

STRIP_PIXELS = 2**16


class Sheet:
    def __init__(self, image: Image.Image, *, recipe: Recipe = DEFAULT_RECIPE) -> None:
        self.image = image
        width, height = image.size
        self.codes = np.empty((height, width), np.uint16)
        rows = max(1, STRIP_PIXELS // width)
        for top in range(0, height, rows):
            strip = image.crop((0, top, width, min(top + rows, height))).tobytes("raw", "RGBX")
            look_up(np.frombuffer(strip, np.uint8).reshape(-1, width, 4), recipe, self.codes[top : top + rows])
        self._counts = np.bincount(self.codes.ravel(), minlength=2**16).reshape(2, 128, 256)
        self._marked = self.codes >= MARKED

    def colour(self) -> Values:
        return {f"colour_{name}": int(self._counts[:, place].sum()) for place, name in enumerate(COLOURS, 1)}

    def gravity(self) -> Values:
        if not self._marked.any():
            return dict.fromkeys(BLOCKS["gravity"].columns)
        y, x = np.nonzero(self._marked)
        return {
            "gravity_x": float(x.mean() + 0.5) / self.image.width,
            "gravity_y": float(y.mean() + 0.5) / self.image.height,
            "gravity_inertia": float(x.var() + y.var()) / min(self.image.size) ** 2,
        }

    def entropy(self) -> Values:
        shares = self._counts.sum(axis=(0, 1)) / self.codes.size
        shares = shares[shares > 0]
        return {"entropy": float(shares @ np.log2(1 / shares))}

    def coverage(self) -> Values:
        return {"coverage": float(self._marked.mean())}

    def form(self) -> Values:
        y, x = np.nonzero(self._marked)
        return {"form_box": float((np.ptp(x) + 1) * (np.ptp(y) + 1) / self.codes.size) if x.size else None}
