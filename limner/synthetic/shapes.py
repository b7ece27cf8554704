"""Outlines, as arrays of (x, y) rows. Angles are in turns, clockwise from the right, as y runs down."""

import numpy as np
from numpy.typing import ArrayLike


def oval(x: float, y: float, rx: float, ry: float, start: float = 0, end: float = 1) -> np.ndarray:
    return np.array([x, y]) + directions(np.linspace(start, end, 25)) * (rx, ry)


def rectangle(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def puff(x: float, y: float, rx: float, ry: float, lobes: int) -> np.ndarray:
    """A scalloped oval: a cloud, a tree's crown, a flower."""
    turns = np.linspace(0, 1, lobes * 8 + 1)
    bulge = 0.6 * min(rx, ry) * np.abs(np.sin(turns * np.pi * lobes)) * (rx + ry) / (min(rx, ry) * lobes) * 2
    depth = bulge.max()
    return np.array([x, y]) + directions(turns) * (np.array([rx, ry]) - depth + bulge[:, None])


def star(inner: float, tips: int) -> np.ndarray:
    return directions(np.arange(2 * tips) / (2 * tips) - 0.25) * np.tile([1, inner], tips)[:, None]


def directions(turns: ArrayLike) -> np.ndarray:
    angles = 2 * np.pi * np.asarray(turns)
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def rotation(turns: float) -> np.ndarray:
    """The matrix that turns row vectors."""
    return directions([turns, turns + 0.25])
