"""Unity: the parts make one figure, or else each goes its own way."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from limner.designs.plates import Layout, Plate, Tones, anywhere, scattered
from limner.designs.shapes import Shape, bar, disc, leaf, sector


def slices(rng: Generator, tones: Tones) -> Iterator[Plate]:
    """A round or pointed form, cut into strips that have slid a little."""
    radius, count = rng.uniform(0.27, 0.31), rng.integers(6, 9)
    power, angle = rng.choice([1.15, 2, 2]), rng.choice([0, math.pi / 2, rng.uniform(0.4, 1.1)])
    cuts = radius * (2 * np.append(0, rng.dirichlet(np.full(count, 9)).cumsum()) - 1)
    soft, slide = rng.integers(2, 4), rng.uniform(0.025, 0.06)
    strips = []
    for number, (left, right) in enumerate(pairwise(cuts)):
        x = np.linspace(left + 0.006, right - 0.006, 14)
        upper = x - 1j * (radius**power - np.abs(x) ** power) ** (1 / power)
        outline = np.append(upper, upper[::-1].conj()) + 1j * slide * (-1) ** number * rng.uniform(0.3, 1)
        strips.append(Shape(outline, tones.soft if number % soft == 1 else tones.strong).turned(angle))
    return _whole_then_adrift(strips, rng)


def fan(rng: Generator, tones: Tones) -> Iterator[Plate]:
    """Wedges or leaves that spring from one point."""
    count, start, leaves = rng.integers(7, 12), rng.uniform(0, math.tau), rng.random() < 0.5
    step = rng.choice([math.tau, rng.uniform(3.6, 5)]) / count
    parts = [Shape(disc(0.04), tones.strong)]
    for number, length in enumerate(np.linspace(rng.uniform(0.14, 0.2), 0.35, count)):
        if leaves:
            outline = leaf(length, length * min(step * 0.62, 0.42)) + length / 2 + 0.06
        else:
            outline = sector(length * 0.9, -step * 0.44, step * 0.44) + 0.06
        parts.append(Shape(outline, tones.soft if number % 2 else tones.strong).turned(start + number * step))
    return _whole_then_adrift(parts, rng)


def mosaic(rng: Generator, tones: Tones) -> Iterator[Plate]:
    """Sixteen tiles that join into one emblem, or the same tiles dealt out at random."""
    size = 0.205
    corner = -(size + size * 1j) / 2
    motifs = (
        sector(size, 0, math.pi / 2) + corner,
        bar(size, size)[[0, 1, 3]],
        leaf(size * 2**0.5, size * 0.58) * 1j**0.5,
    )
    places = [complex(x, y) * size for x in (0.5, 1.5) for y in (0.5, 1.5)]
    inner, side, outer = (motifs[choice] for choice in rng.integers(len(motifs), size=3))
    side = side * 1j ** rng.integers(4)
    first, second = rng.permutation([tones.strong, tones.soft]).tolist()
    quarter = [
        Shape(inner * rng.choice([1, -1]), first),
        Shape(side, second),
        Shape(side.conj() * 1j, second),
        Shape(outer * rng.choice([1, -1]), first),
    ]
    tiles = [tile.turned(turn * math.pi / 2) for turn in range(4) for tile in quarter]
    places = [place * 1j**turn for turn in range(4) for place in places]
    yield [tile.moved(place) for tile, place in zip(tiles, places, strict=True)]
    while True:
        dealt = zip(tiles, rng.permutation(places), rng.integers(4, size=len(tiles)), strict=True)
        yield [tile.turned(turns * math.pi / 2).moved(place) for tile, place, turns in dealt]


def convoy(rng: Generator, tones: Tones) -> Iterator[Plate]:
    """Bars and discs that share one direction, or else have one each."""
    heading = rng.uniform(0.35, 1.2)
    sizes = [
        (0.5, 0.085),
        (0.42, 0.045),
        (0.3, 0.1),
        (0.5, 0.012),
        (0.36, 0.012),
        (0.26, 0.03),
        (0.2, 0.05),
        (0.3, 0.012),
    ]
    outlines = [*(bar(*size * rng.uniform(0.8, 1.1, 2)) for size in sizes), disc(rng.uniform(0.06, 0.09)), disc(0.03)]
    shapes = [
        Shape(outline, tones.soft if number % 3 == 2 else tones.strong) for number, outline in enumerate(outlines)
    ]
    yield _centred(scattered(shapes, lambda shape: (shape.spun(heading), anywhere(rng, 0.3)), 0.014))
    while True:
        yield _adrift(shapes, rng)


def _whole_then_adrift(parts: Plate, rng: Generator) -> Iterator[Plate]:
    yield _centred(parts)
    while True:
        yield _adrift(parts, rng)


def _adrift(parts: Plate, rng: Generator) -> Plate:
    return _centred(scattered(parts, lambda part: (part.spun(rng.uniform(0, math.tau)), anywhere(rng, 0.4)), 0.012))


def _centred(plate: Plate) -> Plate:
    """With equal margins on opposite sides, so that an item about unity is not decided by balance."""
    points = np.concatenate([shape.outline for shape in plate])
    middle = complex(points.real.min() + points.real.max(), points.imag.min() + points.imag.max()) / 2
    return [shape.moved(-middle) for shape in plate]


LAYOUTS: tuple[Layout, ...] = (slices, mosaic, fan, convoy)
