"""The paper's surface, traced through its bare parts.

Bare paper is flat, nearly grey, and joined to the lightest such cells with no edge in between: a shadow comes on
gently, and a mark has an edge or a texture.
"""

import numpy as np
from numpy.typing import NDArray

from limner.pixels.cells import BENDING_PENALTY, Cells, Floats, Mask, could_be_paper, quadratic_terms

BLURS = (1 / 10, 1 / 30, 1 / 80)
"""The scales at which the paper's surface bends, as shares of the long side."""


def flat_cells(cells: Cells, among: Mask) -> tuple[Mask, float]:
    """The cells that paper could be, and the roughness of the lightest of them."""
    possible = among & could_be_paper(cells.levels) & (cells.roughness < 0.08)
    if not possible.any():
        return possible, 0
    noise = float(np.quantile(cells.roughness[_lightest(cells, possible, within=0.06)], 0.4))
    return possible & (cells.roughness <= 2 * noise + 0.006), noise


def bare_cells(cells: Cells, flat: Mask, noise: float) -> Mask:
    """The flat cells that are paper."""
    step = 0.015 + 0.7 * noise
    runs = _runs(flat, cells.levels, step), _runs(flat.T, cells.levels.transpose(0, 2, 1), step).T
    bare = _flood(_lightest(cells, flat, within=0.02), runs)
    # Lines cut the paper into pieces. A piece joins when it continues the surface of those found so far.
    for _ in range(4):
        excess = cells.levels - surface(cells, bare, BLURS[:2])
        low, high = excess.min(axis=0), excess.max(axis=0)
        joining = flat & ~bare & (low > -0.02) & (high < 0.1) & (high - low < 0.025)
        before, bare = bare.sum(), _flood(bare | joining, runs)
        if bare.sum() < 1.02 * before:
            break
    return bare


def surface(cells: Cells, bare: Mask, blurs: tuple[float, ...] = BLURS) -> Floats:
    """The paper's levels everywhere: a quadratic through the bare cells, then bent to fit them at each scale."""
    levels = _quadratic(cells.levels, bare)
    weights = bare.astype(np.float32)
    for blur in blurs:
        down, across = (_gaussian(side, max(1, blur * max(bare.shape))) for side in bare.shape)
        # The constant lets a bend fade away under a mark, where no cell supports it.
        levels += (down @ ((cells.levels - levels) * weights) @ across) / (down @ weights @ across + 0.05)
    return levels


def _lightest(cells: Cells, among: Mask, within: float) -> Mask:
    lightness = cells.levels.min(axis=0)
    return among & (lightness >= np.quantile(lightness[among], 0.97) - within)


def _runs(flat: Mask, levels: Floats, step: float) -> NDArray[np.intp]:
    """Number the stretches of each row within which flat cells differ from the next by less than `step`."""
    starts = np.ones_like(flat)
    starts[:, 1:] = ~(flat[:, 1:] & flat[:, :-1]) | (abs(np.diff(levels)).max(axis=0) > step)
    return starts.cumsum().reshape(flat.shape)


def _flood(reached: Mask, runs: tuple[NDArray[np.intp], ...]) -> Mask:
    before = -1
    while (count := int(reached.sum())) > before:
        before = count
        for numbers in runs:
            touched = np.zeros(reached.size + 1, bool)
            touched[numbers[reached]] = True
            reached = touched[numbers]
    return reached


def _quadratic(levels: Floats, bare: Mask) -> Floats:
    terms = np.array([np.ones(bare.shape), *quadratic_terms(*bare.shape)])
    known = terms[:, bare]
    gram, moments = known @ known.T / bare.sum(), known @ levels[:, bare].T / bare.sum()
    penalty = np.diag([0, *BENDING_PENALTY])
    # Tint varies far less over a page than brightness does.
    brightness = moments.mean(axis=1, keepdims=True)
    fit = np.linalg.solve(gram + penalty, brightness) + np.linalg.solve(gram + 30 * penalty, moments - brightness)
    return np.tensordot(fit.T, terms, 1).astype(np.float32)


def _gaussian(size: int, deviation: float) -> Floats:
    """The matrix that blurs a line of cells."""
    distances = np.subtract.outer(np.arange(size), np.arange(size)) / deviation
    # Capped, because arithmetic on numbers too small for float32 is very slow.
    return (np.exp(-0.5 * np.minimum(distances**2, 50)) / (deviation * np.sqrt(2 * np.pi))).astype(np.float32)
