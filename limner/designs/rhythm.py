"""Rhythm: elements change step by step along their places, or else the same elements come in no order."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from limner.designs.plates import Layout, Plate, Tones
from limner.designs.shapes import Shape, bar, disc, leaf, triangle

DISORDER = 2
"""A broken order changes at least this many times as much from each element to the next as the kept one."""


def wave(rng: Generator, tones: Tones) -> Iterator[Plate]:
    """Upright bars that swell and sway like a ribbon, each with a dot or a shadow."""
    count = rng.integers(15, 22)
    along, pitch = np.linspace(0, 1, count), 0.84 / count
    phase = math.tau * (rng.uniform(0.9, 1.4) * along + rng.random())
    sway, lengths = rng.uniform(0.08, 0.15) * np.sin(phase), 0.27 + 0.14 * np.sin(phase + rng.uniform(0, math.pi))
    dotted = rng.random() < 0.5
    elements = []
    for middle, length in zip(sway, lengths, strict=True):
        foot = middle + length / 2 + 0.012
        shadow = bar(pitch * 0.62, 0.41 - foot) + 1j * (0.41 + foot) / 2
        beside = disc(pitch * 0.36) + 1j * (middle - length / 2 - pitch * 0.7) if dotted else shadow
        elements.append([Shape(bar(pitch * 0.62, length) + 1j * middle, tones.strong), Shape(beside, tones.soft)])
    places = (along - 0.5) * (0.84 - pitch)
    for order in _orders(rng, sway + 1j * lengths):
        yield _dealt(elements, order, places)


def field(rng: Generator, tones: Tones) -> Iterator[Plate]:
    """A grid of like forms, through which a swell or a turn travels."""
    count = rng.integers(6, 10)
    pitch = 0.86 / count
    steps = (np.arange(count) - (count - 1) / 2) * pitch
    places = (steps + 1j * steps[:, None]).ravel()
    source = complex(*rng.uniform(-0.4, 0.4, 2))
    distance = np.abs(places - source) if rng.random() < 0.5 else (places * np.exp(1j * rng.uniform(0, math.tau))).real
    phase = math.tau * (distance * rng.uniform(0.9, 1.3) + rng.random())
    swell = 0.62 + 0.36 * np.sin(phase)
    outlines = (
        [disc(pitch / 2 * size * 0.94) for size in swell],
        [leaf(pitch * 0.98, pitch * 0.42) * np.exp(0.5j * angle) for angle in phase],
        [bar(pitch * 0.88, pitch * 0.88 * size**1.6) for size in swell],
        [triangle(pitch * 0.9, pitch * 0.92 * size) for size in swell],
    )[rng.integers(4)]
    shades = np.where(np.sin(phase) < -0.45, tones.soft, tones.strong).tolist()
    elements = [[Shape(outline, tone)] for outline, tone in zip(outlines, shades, strict=True)]
    yield _dealt(elements, np.arange(len(places)), places)
    while True:
        yield _dealt(elements, rng.permutation(len(places)), places)


def stripes(rng: Generator, tones: Tones) -> Iterator[Plate]:
    """Two or three bands of stripes that narrow and widen again."""
    count, bands = rng.integers(13, 19), rng.integers(2, 4)
    widths = 0.1 + np.abs(np.linspace(0, 1, count) - rng.uniform(0.25, 0.75)) ** 1.3 * 2.5
    widths *= 0.84 / widths.sum()
    edges = np.append(0, rng.dirichlet(np.full(bands, 8)).cumsum()) * 0.84 - 0.42
    angle = rng.choice([0, math.pi / 2])
    for order in _orders(rng, widths):
        plate = []
        for width, right in zip(widths[order], widths[order].cumsum() - 0.42, strict=True):
            for band in range(bands):
                place = complex(right - width * (0.25 if band % 2 else 0.75), edges[band : band + 2].mean())
                outline = bar(width / 2, edges[band + 1] - edges[band]) + place
                plate.append(Shape(outline, tones.soft if band == 1 and bands == 3 else tones.strong).turned(angle))
        yield plate


def coil(rng: Generator, tones: Tones) -> Iterator[Plate]:
    """Beads that grow along a spiral. Out of order, they still lie on it with the same gaps."""
    count, start, turns = rng.integers(22, 30), rng.uniform(0, math.tau), rng.uniform(1.9, 2.15)
    along = np.linspace(0, 1, 600)
    path = (0.085 + 0.34 * along) * np.exp(1j * (start + math.tau * turns * along))
    path -= complex(path.real.min() + path.real.max(), path.imag.min() + path.imag.max()) / 2
    travelled = np.append(0, np.abs(np.diff(path)).cumsum())
    radii = np.linspace(0.011, 0.064, count) * np.linspace(0.75, 1, count)
    every, round_beads = rng.integers(2, 5), rng.random() < 0.65
    for order in _orders(rng, radii):
        room = 2 * radii[order] + (travelled[-1] - 2 * radii.sum()) / count
        middles = np.searchsorted(travelled, room.cumsum() - room / 2)
        yield [
            Shape(
                (disc(radius) if round_beads else bar(radius * 1.5, radius * 1.5)) * np.sign(tangent) + path[middle],
                tones.strong if number % every else tones.soft,
            )
            for number, radius, middle, tangent in zip(
                order, radii[order], middles, np.gradient(path)[middles], strict=True
            )
        ]


def _orders(rng: Generator, values: np.ndarray) -> Iterator[np.ndarray]:
    """The order that the values come in, and then shuffles that are clearly rougher."""
    yield np.arange(len(values))
    while True:
        order = rng.permutation(len(values))
        if np.abs(np.diff(values[order])).sum() >= DISORDER * np.abs(np.diff(values)).sum():
            yield order


def _dealt(elements: Sequence[Plate], order: np.ndarray, places: np.ndarray) -> Plate:
    return [shape.moved(place) for number, place in zip(order, places, strict=True) for shape in elements[number]]


LAYOUTS: tuple[Layout, ...] = (wave, field, stripes, coil)
