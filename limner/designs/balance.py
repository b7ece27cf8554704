"""Balance: the visual weight sits at the centre without any symmetry, or else it drags to one side."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from limner.designs.plates import Layout, Plate, Tones, UnsuitableError, anywhere, scattered
from limner.designs.shapes import Points, Shape, arc, bar, disc, triangle

POISED, LOPSIDED = 0.025, 0.17
"""How far the centre of weight is from the plate's centre: at most, when kept, and at least, when broken."""
TRIES = 150


def flotilla(rng: Generator, tones: Tones) -> Iterator[Plate]:
    """One large form and its escort of bars and dots, all on one diagonal or across it."""
    heading = rng.choice([0, rng.uniform(0.3, 1.2)], p=[0.25, 0.75])
    shapes = [
        Shape(_form(rng, rng.uniform(0.27, 0.32)), tones.strong),
        Shape(_form(rng, rng.uniform(0.16, 0.21)), tones.soft),
        Shape(disc(rng.uniform(0.05, 0.075)), tones.strong),
        Shape(bar(rng.uniform(0.34, 0.44), rng.uniform(0.045, 0.07)), tones.strong),
        Shape(bar(rng.uniform(0.04, 0.06), rng.uniform(0.24, 0.34)), tones.soft),
        *(Shape(bar(rng.uniform(0.25, 0.5), 0.012), tones.strong) for _ in range(2)),
        Shape(bar(0.05, 0.05), tones.strong),
    ]
    shapes = [shape.spun(heading) for shape in shapes]
    return _by_weight(lambda: scattered(shapes, lambda shape: (shape, anywhere(rng, 0.4)), 0.025), tones, abs)


def panels(rng: Generator, tones: Tones) -> Iterator[Plate]:
    """A ruled grid with a few filled panels. Its rows and columns change places, so each panel keeps its size."""
    widths, heights = 0.12 + 0.52 * rng.dirichlet(np.full(4, 1.2), size=2)
    cells = [divmod(cell, 4) for cell in rng.permutation(16)[:6]]
    shapes = []
    for number, (row, column) in enumerate(cells):
        size = widths[column], heights[row]
        outline = disc(min(size) / 2 - 0.025) if number in (2, 3) else bar(*size)
        shapes.append(Shape(outline, tones.strong if number < 3 else tones.soft))

    def arrange() -> Plate:
        across, down = _middles(widths, rng), _middles(heights, rng)
        return [
            *(shape.moved(across[column] + 1j * down[row]) for shape, (row, column) in zip(shapes, cells, strict=True)),
            *(Shape(bar(0.01, 1) + x, tones.strong) for x in np.sort(across + widths / 2)[:-1]),
            *(Shape(bar(1, 0.01) + 1j * y, tones.strong) for y in np.sort(down + heights / 2)[:-1]),
        ]

    return _by_weight(arrange, tones, abs)


def shelf(rng: Generator, tones: Tones) -> Iterator[Plate]:
    """Forms that stand on a line and hang from it, and slide along it."""
    level = rng.uniform(-0.04, 0.1)
    above = [
        Shape(_form(rng, rng.uniform(0.24, 0.3)), tones.strong),
        Shape(bar(rng.uniform(0.04, 0.07), rng.uniform(0.28, 0.38)), tones.soft),
        Shape(bar(0.018, rng.uniform(0.2, 0.38)), tones.strong),
        Shape(_form(rng, rng.uniform(0.08, 0.11)), tones.soft),
    ]
    below = [
        Shape(-_form(rng, rng.uniform(0.17, 0.22)), tones.strong),
        Shape(-_form(rng, rng.uniform(0.15, 0.22)), tones.soft),
        Shape(bar(0.035, rng.uniform(0.2, 0.32)), tones.strong),
    ]
    shapes = [shape.moved((level - 0.018 - shape.outline.imag.max()) * 1j) for shape in above]
    shapes += [shape.moved((level + 0.018 - shape.outline.imag.min()) * 1j) for shape in below]
    line = Shape(bar(0.91, 0.012) + level * 1j, tones.strong)

    def arrange() -> Plate:
        return [line, *scattered(shapes, lambda shape: (shape, anywhere(rng, 0.44).real.astype(np.complex128)), 0.014)]

    return _by_weight(arrange, tones, lambda centre: abs(centre.real))


def _by_weight(arrange: Callable[[], Plate], tones: Tones, offset: Callable[[complex], float]) -> Iterator[Plate]:
    """Arrange at random, and keep the clear cases. A shape weighs its area times its contrast with the ground."""
    poised, lopsided = [], []
    for _ in range(TRIES):
        plate = arrange()
        weights = [shape.area * abs(shape.tone - tones.ground) for shape in plate]
        distance = offset(complex(np.average([shape.centroid for shape in plate], weights=weights)))
        if distance <= POISED:
            poised.append(plate)
        elif distance >= LOPSIDED:
            lopsided.append(plate)
        if poised and len(lopsided) >= 2:
            return iter([poised[0], *lopsided])
    raise UnsuitableError


def _form(rng: Generator, size: float) -> Points:
    dome = arc(size * 0.62, math.pi, math.tau)
    return (disc(size / 2), bar(size * 0.88, size * 0.88), triangle(size * 1.2, size * 1.1), dome)[rng.integers(4)]


def _middles(lengths: np.ndarray, rng: Generator) -> np.ndarray:
    """Where each length's middle falls, when they are laid end to end in a random order."""
    order = rng.permutation(len(lengths))
    return (lengths[order].cumsum() - lengths[order] / 2 - 0.5)[order.argsort()]


LAYOUTS: tuple[Layout, ...] = (flotilla, panels, shelf)
