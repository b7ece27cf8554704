"""Convex outlines, as complex numbers. The plate runs from −0.5 to 0.5 each way, and the imaginary axis points down."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]
DIRECTIONS = np.exp(1j * np.linspace(0, math.tau, 72, endpoint=False))


@dataclass(frozen=True, eq=False)
class Shape:
    outline: Points
    tone: int

    def moved(self, by: complex) -> Shape:
        return Shape(self.outline + by, self.tone)

    def turned(self, angle: float) -> Shape:
        """Turned about the origin."""
        return Shape(self.outline * np.exp(1j * angle), self.tone)

    def spun(self, angle: float) -> Shape:
        """Turned about its centroid, which is put at the origin."""
        return self.moved(-self.centroid).turned(angle)

    @cached_property
    def area(self) -> float:
        return abs(float(self._fans.sum()))

    @cached_property
    def centroid(self) -> complex:
        return complex(self._fans @ (self.outline + np.roll(self.outline, -1)) / (3 * self._fans.sum()))

    @cached_property
    def reaches(self) -> NDArray[np.float64]:
        """How far it goes in each of `DIRECTIONS`."""
        return (self.outline[:, None] * DIRECTIONS.conj()).real.max(axis=0)

    @cached_property
    def _fans(self) -> NDArray[np.float64]:
        return (self.outline.conj() * np.roll(self.outline, -1)).imag / 2


def bar(width: float, height: float) -> Points:
    return np.array([complex(x * width, y * height) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))])


def arc(radius: float, start: float, end: float) -> Points:
    return radius * np.exp(1j * np.linspace(start, end, 4 + round(abs(end - start) * 18)))


def disc(radius: float) -> Points:
    return arc(radius, 0, math.tau)[:-1]


def sector(radius: float, start: float, end: float) -> Points:
    """A slice with its point at the origin."""
    return np.append(arc(radius, start, end), 0)


def triangle(width: float, height: float) -> Points:
    return np.array([-height * 1j, width + height * 1j, -width + height * 1j]) / 2


def leaf(length: float, width: float) -> Points:
    along = np.linspace(-1, 1, 25)[:-1]
    side = (along * length + 1j * (1 - along**2) * width) / 2
    return np.append(side, -side)
