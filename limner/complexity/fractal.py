"""A quadtree fractal coder and its decoder, for a stack of square 8-bit planes.

A range block is described as its own mean plus a scaled copy of the detail in a domain block, which is twice its size
and averaged down. Storing the mean in place of an offset (Øien and Lepsøy, 1995) makes decoding end exactly.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from limner.complexity.matching import best_matches

SPLIT_ERROR = 8
SCALE_STEPS = 16
SYMMETRIES = 8
SCALE_BITS, MEAN_BITS, SYMMETRY_BITS = 5, 8, 3

TILE = np.dtype([(name, np.intp) for name in ("plane", "row", "column", "domain", "symmetry", "scale", "mean")])
"""One range block's code. Rows, columns and domains count in steps of the block's side, and scales in sixteenths."""


@dataclass(frozen=True)
class Code:
    """All that the decoder is given."""

    planes: int
    side: int
    tiles: dict[int, NDArray[np.void]]
    """The leaves of the quadtrees, as `TILE` records, by their side."""

    def bits(self) -> NDArray[np.int64]:
        """The length of each plane's code. A tile with a scale of 0 names no domain."""
        bits = np.zeros(self.planes, np.int64)
        nodes = np.full(self.planes, (self.side // max(self.tiles)) ** 2)
        for size in sorted(self.tiles, reverse=True):
            tiles = self.tiles[size]
            leaves = np.bincount(tiles["plane"], minlength=self.planes)
            copies = np.bincount(tiles["plane"][tiles["scale"] != 0], minlength=self.planes)
            domain_bits = math.ceil(math.log2((self.side // size - 1) ** 2))
            bits += leaves * (SCALE_BITS + MEAN_BITS) + copies * (domain_bits + SYMMETRY_BITS)
            if size > min(self.tiles):
                bits += nodes  # each says whether it is split
            nodes = 4 * (nodes - leaves)
        return bits


def encode(planes: NDArray[np.uint8], levels: Sequence[tuple[int, int]]) -> list[Code]:
    """A code of the planes (count × side × side) for each level, which gives its largest and smallest block."""
    count, side, _ = planes.shape
    pixels = planes.astype(float)
    halved = _halved(pixels)
    codes = [Code(count, side, {}) for _ in levels]
    reached: dict[int, NDArray[np.bool_]] = {}
    size = max(largest for largest, _ in levels)
    while size >= min(smallest for _, smallest in levels):
        grid = (count, side // size, side // size)
        reached |= {level: np.ones(grid, bool) for level, (largest, _) in enumerate(levels) if largest == size}
        wanted = np.logical_or.reduce([np.zeros(grid, bool), *reached.values()])
        tiles, poor = _fit(pixels, halved, size, wanted)
        for level, blocks in list(reached.items()):
            if size == levels[level][1]:
                codes[level].tiles[size] = tiles[reached.pop(level)[wanted]]
            else:
                codes[level].tiles[size] = tiles[(blocks & ~poor)[wanted]]
                reached[level] = (blocks & poor).repeat(2, axis=1).repeat(2, axis=2)
        size //= 2
    return codes


def decode(code: Code) -> NDArray[np.uint8]:
    """Apply the code to a blank stack until nothing changes. Each round settles detail twice as fine as the last."""
    pixels = np.zeros((code.planes, code.side, code.side))
    steps = [(size, tiles, _sources(tiles, size, code.side)) for size, tiles in code.tiles.items()]
    for _ in range(max(code.tiles).bit_length()):
        halved = _halved(pixels)
        for size, tiles, sources in steps:
            blocks = halved.take(sources)
            blocks -= blocks.mean(axis=1, keepdims=True)
            blocks *= tiles["scale"][:, None] / SCALE_STEPS
            blocks += tiles["mean"][:, None]
            _blocks(pixels, size)[tiles["plane"], tiles["row"], tiles["column"]] = blocks.reshape(-1, size, size)
    return np.rint(pixels).clip(0, 255).astype(np.uint8)


def _fit(
    pixels: NDArray[np.float64], halved: NDArray[np.float64], size: int, wanted: NDArray[np.bool_]
) -> tuple[NDArray[np.void], NDArray[np.bool_]]:
    """The best tile for each wanted block, and on the grid of blocks, those that it fits too poorly."""
    tiles = np.zeros(np.count_nonzero(wanted), TILE)
    tiles["plane"], tiles["row"], tiles["column"] = np.nonzero(wanted)
    ranges = _blocks(pixels, size)[wanted].reshape(-1, size * size)
    means = ranges.mean(axis=1)
    ranges -= means[:, None]
    tiles["mean"] = np.rint(means)

    windows = sliding_window_view(halved, (size, size), axis=(1, 2))[:, :: size // 2, :: size // 2]
    domains = windows.reshape(len(pixels), -1, size * size)
    domains = domains - domains.mean(axis=2, keepdims=True)
    textured = ranges.any(axis=1)
    for plane in np.unique(tiles["plane"][textured]):
        rows = textured & (tiles["plane"] == plane)
        matches = best_matches(ranges[rows], domains[plane], _symmetries(size))
        tiles["domain"][rows], tiles["symmetry"][rows] = np.divmod(matches, SYMMETRIES)

    chosen = np.take_along_axis(domains[tiles["plane"], tiles["domain"]], _symmetries(size)[tiles["symmetry"]], axis=1)
    energy = np.vecdot(chosen, chosen)
    slopes = np.divide(np.vecdot(chosen, ranges), energy, out=np.zeros(len(tiles)), where=energy > 0)
    tiles["scale"] = np.rint(slopes * SCALE_STEPS).clip(1 - SCALE_STEPS, SCALE_STEPS - 1)
    ranges -= chosen * (tiles["scale"][:, None] / SCALE_STEPS)
    poor = np.zeros_like(wanted)
    poor[wanted] = np.vecdot(ranges, ranges) / size**2 + (means - tiles["mean"]) ** 2 > SPLIT_ERROR**2
    return tiles, poor


def _sources(tiles: NDArray[np.void], size: int, side: int) -> NDArray[np.intp]:
    """Where each pixel of each tile comes from, in the flattened stack of halved planes."""
    half = side // 2
    top, left = np.divmod(tiles["domain"], side // size - 1)
    corners = tiles["plane"] * half**2 + (top * half + left) * (size // 2)
    down, across = np.divmod(_symmetries(size), size)
    return corners[:, None] + (down * half + across)[tiles["symmetry"]]


@cache
def _symmetries(size: int) -> NDArray[np.intp]:
    """The order of a block's pixels after each of four turns, and then after each of its mirror image."""
    block = np.arange(size * size).reshape(size, size)
    return np.array([np.rot90(face, turns).ravel() for face in (block, np.fliplr(block)) for turns in range(4)])


def _blocks(pixels: NDArray[np.float64], size: int) -> NDArray[np.float64]:
    count, side, _ = pixels.shape
    return pixels.reshape(count, side // size, size, side // size, size).swapaxes(2, 3)


def _halved(pixels: NDArray[np.float64]) -> NDArray[np.float64]:
    rows = pixels[:, ::2] + pixels[:, 1::2]
    return (rows[:, :, ::2] + rows[:, :, 1::2]) / 4
