"""The paper's surface, traced through its bare parts.

Bare paper is flat, nearly grey, and joined to the lightest such cells with no edge in between: a shadow comes on
gently, and a mark has an edge or a texture.
"""

import numpy as np
from numpy.typing import NDArray

from limner.pixels.cells import BENDING_PENALTY, CELL, Cells, Floats, Mask, could_be_paper, quadratic_terms

BLURS = (1 / 10, 1 / 30, 1 / 80)
"""The scales at which the paper's surface bends, as shares of the long side."""
STEEPEST = 0.07
"""The most that a shadow darkens from one cell to the next."""


def flat_cells(cells: Cells, among: Mask) -> tuple[Mask, float]:
    """The cells that paper could be, and the roughness of the lightest of them."""
    possible = among & could_be_paper(cells.levels) & (cells.roughness < 0.08)
    if not possible.any():
        return possible, 0
    noise = float(np.quantile(cells.roughness[_lightest(cells, possible, within=0.06)], 0.4))
    return possible & (cells.roughness <= 2 * noise + 0.006), noise


def bare_cells(cells: Cells, flat: Mask, noise: float) -> Mask:
    """The flat cells that are paper."""
    runs = _runs(flat, *(abs(steps).max(axis=0) <= 0.015 + 0.7 * noise for steps in _steps(cells.levels)))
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


def with_shadows(cells: Cells, bare: Mask) -> Mask:
    """Extend the paper down slopes too steep to be flat, such as the rim of a hand's shadow.

    A slope is told from an edge in that it goes on inside the cells on both sides, and changes no colour.
    """
    noise = float(np.median(cells.roughness[bare]))
    brightness = cells.samples.mean(axis=0) / np.exp(cells.levels).mean(axis=0)
    offsets = np.indices((CELL, CELL), np.float32).reshape(2, -1) - np.float32(CELL - 1) / 2
    down, across = np.tensordot(offsets, brightness, 1) / (offsets[0] ** 2).sum()
    unexplained = cells.roughness**2 - (down**2 + across**2) * offsets[0].var()
    sloping = bare | (could_be_paper(cells.levels) & (unexplained <= (1.5 * noise + 0.004) ** 2))
    expected = (down[1:] + down[:-1]) * CELL / 2, (across[:, 1:] + across[:, :-1]) * CELL / 2
    links = (
        (abs(steps - rise).max(axis=0) <= 0.01 + noise) & (abs(rise) <= STEEPEST)
        for steps, rise in zip(_steps(cells.levels), expected, strict=True)
    )
    return _flood(bare, _runs(sloping, *links))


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


def _steps(levels: Floats) -> tuple[Floats, Floats]:
    """From each cell to the one below, and to the one on its right."""
    return np.diff(levels, axis=1), np.diff(levels, axis=2)


def _runs(open_cells: Mask, down: Mask, across: Mask) -> tuple[NDArray[np.intp], ...]:
    """Number the stretches of each row, and of each column, along which open cells are linked."""

    def along_rows(cells: Mask, links: Mask) -> NDArray[np.intp]:
        starts = np.ones(cells.shape, bool)
        starts[:, 1:] = ~(cells[:, 1:] & cells[:, :-1] & links)
        return starts.cumsum().reshape(cells.shape)

    return along_rows(open_cells, across), along_rows(open_cells.T, down.T).T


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
