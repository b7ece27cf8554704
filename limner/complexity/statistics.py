"""The metrics that need no coder: Zipf fits, moments and box-counting dimensions, each of one 8-bit plane."""

import math

import numpy as np
from numpy.typing import NDArray

HUE_TURN = 255
"""Pillow's hue goes once round the circle in 255 steps."""

Plane = NDArray[np.uint8]


def zipf_rank(plane: Plane) -> tuple[float, float]:
    """The slope and R² of ln count on ln rank, over the levels that occur."""
    counts = np.bincount(plane.ravel())
    counts = np.sort(counts[counts > 0])[::-1]
    return _power_law(np.arange(1, len(counts) + 1), counts)


def zipf_size(plane: Plane, *, circular: bool = False) -> tuple[float, float]:
    """The slope and R² of ln count on ln size, over the non-zero differences between neighbours across and down."""
    levels = plane.astype(np.int16)
    steps = np.abs(np.concatenate([np.diff(levels, axis=axis).ravel() for axis in (0, 1)]))
    counts = np.bincount(np.minimum(steps, HUE_TURN - steps) if circular else steps)
    sizes = np.flatnonzero(counts[1:]) + 1
    return _power_law(sizes, counts[sizes])


def circular_moments(hue: Plane) -> tuple[float, float, float]:
    """The mean hue, the length of the mean vector, and the RMS distance from the mean the shorter way round."""
    shares = np.bincount(hue.ravel(), minlength=256) / hue.size
    levels = np.arange(256)
    vector = complex(shares @ np.exp(2j * np.pi * levels / HUE_TURN))
    length = round(abs(vector), 12)
    # Rounding keeps a mean of pure red at 0, where the last bit could send it to 255. Hues that cancel have no mean.
    mean = round(float(np.angle(vector)) * HUE_TURN / math.tau, 9) % HUE_TURN if length else 0.0
    distances = np.abs(levels - mean)
    return mean, length, math.sqrt(shares @ np.minimum(distances, HUE_TURN - distances) ** 2)


def dimensions(plane: Plane) -> tuple[float, float, float, float]:
    """The box-counting dimension of the figure, and of its horizontal, vertical and combined Sobel edges.

    The figure is the smaller side of Otsu's threshold, so that white on black measures the same as black on white.
    """
    light = _above_otsu(plane)
    figure = light if 2 * np.count_nonzero(light) < light.size else ~light
    padded = np.pad(plane.astype(np.int32), 1, mode="edge")
    down, across = padded[2:] - padded[:-2], padded[:, 2:] - padded[:, :-2]
    horizontal = np.abs(down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:])
    vertical = np.abs(across[:-2] + 2 * across[1:-1] + across[2:])
    combined = np.rint(np.sqrt(horizontal**2 + vertical**2)).astype(np.int32)
    return (
        box_dimension(figure),
        box_dimension(_above_otsu(horizontal)),
        box_dimension(_above_otsu(vertical)),
        box_dimension(_above_otsu(combined)),
    )


def box_dimension(mask: NDArray[np.bool_]) -> float:
    """The slope of ln occupied boxes on ln boxes across, for boxes from one pixel to half the side. 0 when empty."""
    across, occupied = [], []
    while len(mask) > 1:
        across.append(len(mask))
        occupied.append(np.count_nonzero(mask))
        rows = mask[::2] | mask[1::2]
        mask = rows[:, ::2] | rows[:, 1::2]
    return _power_law(np.array(across), np.array(occupied))[0]


def _above_otsu(levels: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Cut whole numbers where the variance between the two sides is largest. Nothing is above in a constant plane."""
    counts = np.bincount(levels.ravel())
    below, mass = counts.cumsum(), (counts * np.arange(len(counts))).cumsum()
    pairs = below * (levels.size - below)
    between = (mass[-1] * below - levels.size * mass).astype(float) ** 2 / np.maximum(pairs, 1)
    return levels > int(between.argmax()) if pairs.any() else np.zeros(levels.shape, bool)


def _power_law(x: NDArray[np.integer], y: NDArray[np.integer]) -> tuple[float, float]:
    """The slope and R² of ln y on ln x, or zeros when y does not vary."""
    if len(y) < 2 or y.min() == y.max():
        return 0.0, 0.0
    log_x, log_y = np.log(x), np.log(y)
    log_x -= log_x.mean()
    log_y -= log_y.mean()
    xx, xy, yy = float(log_x @ log_x), float(log_x @ log_y), float(log_y @ log_y)
    return xy / xx, min(xy**2 / (xx * yy), 1.0)
