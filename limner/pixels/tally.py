"""Running counts of a page's codes: by grey level, by colour, and of marked pixels by row and by column."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from limner.blocks import COLOURS
from limner.pixels.codes import BARE_PAPER, Codes

_FOUR_BARE = np.full(4, BARE_PAPER, np.uint16).view(np.uint64)[0]


class Tally:
    """Whatever has not been added counts as bare paper."""

    def __init__(self, width: int, height: int) -> None:
        self.per_row, self.per_column = np.zeros(height, np.int64), np.zeros(width, np.int64)
        self._pixels = width * height
        self._histograms = np.zeros(4 * 256, np.int64)

    def add(self, rows: slice, codes: Codes) -> None:
        """Count a strip of fewer than 2¹⁶ rows."""
        marked = codes >> 15
        self.per_column += marked.sum(axis=0, dtype=np.uint16)
        self.per_row[rows] = marked.sum(axis=1, dtype=np.uint16 if codes.shape[1] < 2**16 else np.uint32)
        # A histogram is slowest on a run of one value, so runs of bare paper, most of a page, are left out.
        flat = codes.ravel()
        if spare := -flat.size % 4:
            flat = np.append(flat, np.full(spare, BARE_PAPER, np.uint16))
        fours = flat.view(np.uint64)
        fours = fours.compress(fours != _FOUR_BARE)
        if fours.size:
            # Pillow's is several times faster than `np.bincount`. It sees two codes as the four bytes of one pixel.
            self._histograms += _counts(Image.frombuffer("RGBA", (2 * fours.size, 1), fours, "raw", "RGBA", 0, 1))

    @property
    def greys(self) -> NDArray[np.int64]:
        return self._with_bare_paper(self._histograms.reshape(2, 2, 256)[:, 0].sum(axis=0))

    @property
    def colours(self) -> NDArray[np.int64]:
        return self._with_bare_paper(self._histograms.reshape(2, 2, 2, 128)[:, 1].sum(axis=(0, 1))[: len(COLOURS)])

    @property
    def coverage(self) -> float:
        return int(self.per_row.sum()) / self._pixels

    def _with_bare_paper(self, counts: NDArray[np.int64]) -> NDArray[np.int64]:
        """White is the last grey and the last colour."""
        counts[-1] += self._pixels - counts.sum()
        return counts


def _counts(image: Image.Image) -> NDArray[np.int64]:
    return np.fromiter(image.histogram(), np.int64, 4 * 256)
