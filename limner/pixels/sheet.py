"""One drawing's pixels, read once for all the blocks."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from limner.blocks import BLOCKS, COLOURS, FORM_LABELS, Values
from limner.errors import InputError
from limner.pixels.codes import BARE_PAPER, MARKED, colours_of, look_up
from limner.pixels.form import FORM_SIDE, entropy_of, form
from limner.pixels.palette import Rgb
from limner.pixels.paper import Paper, find_paper
from limner.pixels.specks import is_blank
from limner.pixels.strips import evened, strips
from limner.pixels.tally import Tally
from limner.recipes import DEFAULT_RECIPE, RECIPES, Recipe

PRESENCE_SIDE = 320
MOST_SPECKS = 0.03
"""Specks never cover more of a page than this."""


class Sheet:
    """Measures an image from `read_image`, which it never alters. Each block's method gives its columns."""

    def __init__(self, image: Image.Image, *, recipe: Recipe = DEFAULT_RECIPE) -> None:
        if recipe not in RECIPES:
            raise InputError(f"There is no recipe called “{recipe}”. Choose {' or '.join(RECIPES)}.", "recipe")
        if image.mode != "RGB":
            raise InputError(f"The image's mode is {image.mode}, not RGB. Open it with limner.images.read_image.")
        self.image: Image.Image = image
        self.recipe = recipe

    @property
    def blank(self) -> bool:
        return self._tally.coverage == 0

    @property
    def evened(self) -> bool:
        """Whether the paper was corrected."""
        return self._white is not None

    @property
    def paper_tone(self) -> Rgb | None:
        """The bare paper's colour before any correction, or None where none shows."""
        return self._paper.tone

    def colour(self) -> Values:
        """Each colour's count of pixels, whether it is present, and how many are."""
        counts = {f"colour_{colour}": int(count) for colour, count in zip(COLOURS, self._tally.colours, strict=True)}
        width, height = fitted(self.image.size, PRESENCE_SIDE)
        sampled = self._codes[np.ix_(_centres(self.image.height, height), _centres(self.image.width, width))]
        colours = np.pad(colours_of(sampled), 1, mode="edge")
        present = {
            f"has_{colour}": int(_survives_median(colours == index))
            for index, colour in enumerate(COLOURS)
            if colour != "white"
        }
        return {**counts, **present, "colours_used": sum(present.values())}

    def colours_in(self, x: float, y: float, width: float, height: float) -> dict[str, int]:
        """Each colour's count among the pixels whose centres lie in a box. The box may run off the page."""
        if not all(map(math.isfinite, (x, y, width, height))) or min(width, height) < 0:
            raise InputError("A box needs a finite position, and a width and height that are not negative.")
        left, right, top, bottom = (max(0, math.ceil(edge - 0.5)) for edge in (x, x + width, y, y + height))
        colours = colours_of(self._codes[top:bottom, left:right])
        return {f"colour_{colour}": int(np.count_nonzero(colours == index)) for index, colour in enumerate(COLOURS)}

    def gravity(self) -> Values:
        if self.blank:
            return dict.fromkeys(BLOCKS["gravity"].columns)
        (x, variance_x), (y, variance_y) = map(_moments, (self._tally.per_column, self._tally.per_row))
        return {
            "gravity_x": (x + 0.5) / self.image.width,
            "gravity_y": (y + 0.5) / self.image.height,
            "gravity_inertia": (variance_x + variance_y) / min(self.image.size) ** 2,
        }

    def entropy(self) -> Values:
        return {"entropy": entropy_of(self._tally.greys)}

    def coverage(self) -> Values:
        return {"coverage": self._tally.coverage}

    def form(self) -> Values:
        size = fitted(self.image.size, FORM_SIDE)
        density = np.asarray(self.density("marked", size))
        return form(self.picture(size), density) if density.any() else dict.fromkeys(FORM_LABELS)

    def complexity(self) -> Values:
        from limner.complexity.metrics import complexity

        return complexity(self.image)

    def mask(self, name: str) -> NDArray[np.bool_]:
        """Which pixels are "marked", or are of one of `COLOURS`, at full size."""
        return self._codes >= MARKED if name == "marked" else colours_of(self._codes) == COLOURS.index(name)

    def density(self, name: str, size: tuple[int, int]) -> Image.Image:
        """A mask at another size, from 0 where none of it is to 255 where it is solid."""
        return Image.fromarray(self.mask(name).view(np.uint8) * 255).resize(size, Image.Resampling.HAMMING)

    def picture(self, size: tuple[int, int]) -> Image.Image:
        """The drawing as it was measured, at another size."""
        return evened(self.image.resize(size, Image.Resampling.HAMMING), self._white)

    @cached_property
    def _paper(self) -> Paper:
        return find_paper(self.image)

    @property
    def _white(self) -> Image.Image | None:
        return self._paper.white if self.recipe == "corrected" else None

    @property
    def _codes(self) -> NDArray[np.uint16]:
        return self._classified[0]

    @property
    def _tally(self) -> Tally:
        return self._classified[1]

    @cached_property
    def _classified(self) -> tuple[NDArray[np.uint16], Tally]:
        """The pass over every pixel, which waits for a block that needs it."""
        codes, tally = np.empty((self.image.height, self.image.width), np.uint16), Tally(*self.image.size)
        for rows, pixels in strips(self.image, self._white):
            look_up(pixels, self.recipe, codes[rows])
            tally.add(rows, codes[rows])
        if self.recipe == "corrected" and tally.coverage < MOST_SPECKS and is_blank(codes >= MARKED):
            codes.fill(BARE_PAPER)
            tally = Tally(*self.image.size)
        return codes, tally


def fitted(size: tuple[int, int], long_side: int) -> tuple[int, int]:
    width, height = (max(1, round(side * long_side / max(size))) for side in size)
    return width, height


def _centres(length: int, count: int) -> NDArray[np.intp]:
    return (2 * np.arange(count) + 1) * length // (2 * count)


def _survives_median(padded: NDArray[np.bool_]) -> bool:
    """A 3×3 median keeps a pixel of a mask where five of the nine are set."""
    ones = padded.view(np.uint8)
    threes = ones[:-2] + ones[1:-1] + ones[2:]
    return bool((threes[:, :-2] + threes[:, 1:-1] + threes[:, 2:]).max() >= 5)


def _moments(counts: NDArray[np.int64]) -> tuple[float, float]:
    """The mean and the population variance of an index, each value of which occurs `counts` times."""
    indices = np.arange(counts.size)
    mean = np.average(indices, weights=counts)
    return float(mean), float(np.average((indices - mean) ** 2, weights=counts))
