"""Synthetic items for design judgement: abstract plates, one of which keeps a principle that the others break."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
from PIL import Image

from limner.designs import balance, rhythm, unity
from limner.designs.plates import Plate, UnsuitableError, choose_tones, render
from limner.errors import InputError

Principle = Literal["balance", "unity", "rhythm"]
_LAYOUTS = {"balance": balance.LAYOUTS, "unity": unity.LAYOUTS, "rhythm": rhythm.LAYOUTS}
PRINCIPLES: tuple[Principle, ...] = ("balance", "unity", "rhythm")
TRIPLE_EVERY = 5


@dataclass(frozen=True)
class DesignItem:
    images: tuple[Image.Image, ...]
    """Two or three grey RGB plates of 512 × 512 pixels, in random order. All are made of the same elements."""
    key: int
    """The place in `images` of the plate that keeps the principle."""
    principle: Principle


def design_item(index: int, *, seed: int) -> DesignItem:
    """Item `index` of the series that `seed` gives. The principles take turns, and every fifth item has three plates.

    Whoever knows both numbers knows the key, so show neither to a participant.
    """
    if index < 0 or seed < 0:
        raise InputError("A design item’s index and seed cannot be negative.")
    rng = np.random.default_rng([seed, index])
    turn, which = divmod(index, len(PRINCIPLES))
    layouts, tones = _LAYOUTS[PRINCIPLES[which]], choose_tones(rng)
    plates: list[Plate] = []
    while not plates:
        with suppress(UnsuitableError):
            plates = list(islice(layouts[turn % len(layouts)](rng, tones), 2 if (index + 1) % TRIPLE_EVERY else 3))
    order, mirrored = rng.permutation(len(plates)), rng.random() < 0.5
    images = tuple(render(plates[place], tones, mirrored=mirrored) for place in order)
    return DesignItem(images, int(order.argmin()), PRINCIPLES[which])
