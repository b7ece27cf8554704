"""Features measured from a drawing's pixels."""

from __future__ import annotations  # or inspect.signature fails on what is imported only for types

from collections.abc import Iterable
from typing import TYPE_CHECKING

from limner.blocks import DEFAULT_BLOCKS, pixel_measure
from limner.recipes import DEFAULT_RECIPE, Recipe

if TYPE_CHECKING:
    from PIL import Image


def measure(
    image: Image.Image, *, recipe: Recipe = DEFAULT_RECIPE, blocks: Iterable[str] = DEFAULT_BLOCKS
) -> dict[str, dict[str, float | None]]:
    """Each block's columns for one image from `read_image`. A value that does not exist is None."""
    from limner.pixels.sheet import Sheet

    measures = {name: pixel_measure(name) for name in blocks}
    sheet = Sheet(image, recipe=recipe)
    return {name: dict(measure_block(sheet)) for name, measure_block in measures.items()}
