"""What all layouts share: tones, placing shapes so that none hides another, and drawing the plate."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from limner.designs.shapes import DIRECTIONS, Points, Shape

SIDE = 512
OVERSAMPLING = 4
FRAME_WIDTH, FRAME_TONE = 3, 24
MARGIN = 0.455
"""Loose shapes stay this near the centre, on both axes."""
FRESH_STARTS = 30
MOVES = 150


class UnsuitableError(Exception):
    """These elements cannot be arranged as asked, so others must be chosen."""


class Tones(NamedTuple):
    ground: int
    strong: int
    soft: int


Plate = list[Shape]
Layout = Callable[[Generator, Tones], Iterator[Plate]]
"""Chooses elements and yields arrangements of them: one that keeps the principle, then two or more that break it."""


def choose_tones(rng: Generator) -> Tones:
    choices = (Tones(255, 24, 150), Tones(255, 24, 185), Tones(196, 24, 255), Tones(24, 255, 128))
    return choices[rng.integers(len(choices))]


def scattered(shapes: Sequence[Shape], propose: Callable[[Shape], tuple[Shape, Points]], gap: float) -> Plate:
    """Place the shapes, largest first, on the plate and `gap` apart. `propose` turns one and offers moves for it."""
    for _ in range(FRESH_STARTS):
        plate: Plate = []
        for shape in sorted(shapes, key=lambda shape: -shape.area):
            turned, moves = propose(shape)
            # How far it would reach in each direction: a lane in any one of them keeps two convex shapes apart.
            reaches = turned.reaches + (moves[:, None] * DIRECTIONS.conj()).real
            fits = reaches[:, :: len(DIRECTIONS) // 4].max(axis=1) <= MARGIN
            for other in plate:
                fits &= (reaches + np.roll(other.reaches, len(DIRECTIONS) // 2)).min(axis=1) <= -gap
            if not fits.any():
                break
            plate.append(turned.moved(moves[fits.argmax()]))
        else:
            return plate
    raise UnsuitableError


def anywhere(rng: Generator, reach: float) -> Points:
    return rng.uniform(-reach, reach, MOVES) + 1j * rng.uniform(-reach, reach, MOVES)


def render(plate: Plate, tones: Tones, *, mirrored: bool) -> Image.Image:
    side = SIDE * OVERSAMPLING
    image = Image.new("L", (side, side), tones.ground)
    pen = ImageDraw.Draw(image)
    for shape in plate:
        corners = ((-shape.outline.conj() if mirrored else shape.outline) + 0.5 + 0.5j) * side
        pen.polygon(np.column_stack([corners.real, corners.imag]).ravel().tolist(), fill=shape.tone)
    pen.rectangle((0, 0, side - 1, side - 1), outline=FRAME_TONE, width=FRAME_WIDTH * OVERSAMPLING)
    return image.reduce(OVERSAMPLING).convert("RGB")
